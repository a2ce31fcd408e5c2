package dev.holdfast.sagas.flow;

import dev.holdfast.commands.Command;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.operation.Step;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One line of a flow. {@code R} is what its functions are given of the running operation. */
public sealed interface Line<R> {
    default List<Option<R>> options() {
        return List.of();
    }

    record Task<R>(Step step, @Override List<Option<R>> options) implements Line<R> {}

    /** The flow rests here until its operation has such an event. */
    record Await<R>(Class<? extends Event> type, @Override List<Option<R>> options) implements Line<R> {}

    record Reserve<R>(
            Function<R, List<? extends Command>> commands,
            @Override List<Option<R>> options) implements Line<R> {}

    /** What conditions and loops are made of. Without a condition, the jump is always taken. */
    record Jump<R>(@Nullable Predicate<R> condition, int by) implements Line<R> {}
}
