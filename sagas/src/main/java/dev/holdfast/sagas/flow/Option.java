package dev.holdfast.sagas.flow;

import dev.holdfast.commands.operation.Undo;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** What stands beside a step. {@link Steps} has the words to write them with. */
public sealed interface Option<R> {
    record Deadline<R>(Function<R, Duration> after, boolean goesOn) implements Option<R> {}

    record Until<R>(Function<R, List<String>> obstacles) implements Option<R> {}

    record FailsIf<R>(Function<R, Optional<String>> trouble) implements Option<R> {}

    record UndoneAtOnce<R>(Undo undo) implements Option<R> {}

    record UndoneBySteps<R>(Steps<R> steps) implements Option<R> {}

    record UndoneByRelease<R>(Release release) implements Option<R> {}

    record FreesResources<R>() implements Option<R> {}
}
