package dev.holdfast.sagas.flow;

import dev.holdfast.commands.Command;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.operation.Undo;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A part of a flow, and the words in which flows are written. */
public record Steps<R>(List<Line<R>> lines) {
    /** One of the alternatives of {@link #oneOf}. */
    public record Branch<R>(Predicate<R> condition, Steps<R> steps) {}

    @SafeVarargs
    public static <R> Flow<R> flow(Steps<R>... parts) {
        return new Flow<>(join(List.of(parts)).lines());
    }

    /** Starts a volume's flow, or lets it go on, at each such event of the operation. */
    @SafeVarargs
    public static <R> Steps<R> on(Class<? extends Event> event, Option<R>... options) {
        return new Steps<>(List.of(new Line.Await<>(event, List.of(options))));
    }

    /** A step that a flow lists twice has the options of its first place, and goes on from there. */
    @SafeVarargs
    public static <R> Steps<R> step(Step step, Option<R>... options) {
        return new Steps<>(List.of(new Line.Task<>(step, List.of(options))));
    }

    /** Commands to other aggregates, which are sent with the next step. A refusal abandons the operation. */
    public static <R> Steps<R> reserve(Function<R, List<? extends Command>> commands, Option<R> undoing) {
        return new Steps<>(List.of(new Line.Reserve<>(commands, List.of(undoing))));
    }

    /** The condition is asked once, when the flow gets here. */
    @SafeVarargs
    public static <R> Steps<R> when(Predicate<R> condition, Steps<R>... parts) {
        Steps<R> body = join(List.of(parts));
        return join(List.of(jump(condition.negate(), body.size() + 1), body));
    }

    /** The first branch whose condition holds. */
    @SafeVarargs
    public static <R> Steps<R> oneOf(Branch<R>... branches) {
        Steps<R> rest = new Steps<>(List.of());
        for (int index = branches.length - 1; index >= 0; index--) {
            Branch<R> branch = branches[index];
            rest = join(List.of(when(branch.condition(), branch.steps(), jump(null, rest.size() + 1)), rest));
        }
        return rest;
    }

    @SafeVarargs
    public static <R> Branch<R> inCase(Predicate<R> condition, Steps<R>... parts) {
        return new Branch<>(condition, join(List.of(parts)));
    }

    @SafeVarargs
    public static <R> Branch<R> otherwise(Steps<R>... parts) {
        return new Branch<>(run -> true, join(List.of(parts)));
    }

    /** Each round has to take a step. */
    @SafeVarargs
    public static <R> Steps<R> repeatWhile(Predicate<R> condition, Steps<R>... parts) {
        Steps<R> body = join(List.of(parts));
        return when(condition, body, jump(null, -body.size() - 1));
    }

    /** A deadline that passes means "unknown", never "failed". The aggregate's rule for the step says what follows from it. */
    public static <R> Option<R> within(Duration time) {
        return within(run -> time);
    }

    public static <R> Option<R> within(Function<R, Duration> time) {
        return new Option.Deadline<>(time, false);
    }

    /** After this long, a step of the cluster is judged by the answers that it has. */
    public static <R> Option<R> atMost(Duration time) {
        return atMost(run -> time);
    }

    public static <R> Option<R> atMost(Function<R, Duration> time) {
        return new Option.Deadline<>(time, true);
    }

    /** What a step of a node or of the cluster still waits for, in words. The function may propose commands that bring it about. */
    public static <R> Option<R> until(Function<R, List<String>> obstacles) {
        return new Option.Until<>(obstacles);
    }

    /** Gives such a step up without waiting for its deadline. */
    public static <R> Option<R> failsIf(Function<R, Optional<String>> trouble) {
        return new Option.FailsIf<>(trouble);
    }

    public static <R> Option<R> undoneBy(Undo undo) {
        return new Option.UndoneAtOnce<>(undo);
    }

    /** They are taken whether or not the step was reached, and do nothing if there is nothing to undo. */
    @SafeVarargs
    public static <R> Option<R> undoneBy(Steps<R>... steps) {
        return new Option.UndoneBySteps<>(join(List.of(steps)));
    }

    public static <R> Option<R> undoneBy(Release release) {
        return new Option.UndoneByRelease<>(release);
    }

    /** The step causes a {@link Release}. An operation that ends with it ends after that, and not in the same decision. */
    public static <R> Option<R> freesResources() {
        return new Option.FreesResources<>();
    }

    private int size() {
        return lines.size();
    }

    private static <R> Steps<R> jump(@Nullable Predicate<R> condition, int by) {
        return new Steps<>(List.of(new Line.Jump<>(condition, by)));
    }

    private static <R> Steps<R> join(List<Steps<R>> parts) {
        return new Steps<>(parts.stream().flatMap(part -> part.lines().stream()).toList());
    }
}
