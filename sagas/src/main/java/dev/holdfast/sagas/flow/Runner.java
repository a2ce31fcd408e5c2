package dev.holdfast.sagas.flow;

import dev.holdfast.commands.VolumeCommand.FinishOperation;
import dev.holdfast.commands.VolumeCommand.GiveUp;
import dev.holdfast.commands.VolumeCommand.TakeStep;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.OperationEvent.StepFinished;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.operation.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs every flow. It stores nothing and only proposes: the step is state on the aggregate, which admits a proposal only if it
 * is still safe. Nothing is ever resent, since an order stays open until it is answered.
 */
public final class Runner {
    private static final int OBSTACLES_SHOWN = 5;

    private Runner() {}

    /** A volume finishes its steps by itself, so its flow moves on with its events. */
    public static Reaction react(Flow<VolumeRun> flow, VolumeRun run) {
        Event event = run.event();
        if (event instanceof StepStarted started) {
            GiveUp giveUp = new GiveUp(run.volumeId(), run.operationId(), started.step(), started.epoch());
            return deadlineIn(flow.optionsOf(started.step(), isUndoing(flow, started.step())))
                    .<Reaction>map(
                            deadline -> new Reaction.Deadline(deadline.after().apply(run), giveUp))
                    .orElse(Reaction.none());
        } else if (event instanceof StepFinished finished) {
            boolean undoing = isUndoing(flow, finished.step());
            return flow.endsWith(finished.step(), undoing)
                    ? Reaction.none()
                    : propose(flow.after(finished.step(), undoing, run), undoing, run);
        }
        return event instanceof OperationAbandoned
                ? propose(flow.after(null, true, run), true, run)
                : propose(flow.after(event, run), false, run);
    }

    /** The flow of a node or of the cluster moves on when its step has nothing left to wait for. */
    public static <R extends WatchedRun> void watch(Flow<R> flow, R run) {
        Step step = run.step();
        if (step == null || isOver(flow.optionsOf(step, run.undoing()), run)) {
            flow.after(step, run.undoing(), run).ifPresent(next -> run.advance(next.step()));
        }
    }

    public static String summary(List<String> obstacles) {
        int more = obstacles.size() - OBSTACLES_SHOWN;
        return obstacles.stream()
                .limit(OBSTACLES_SHOWN)
                .collect(Collectors.joining("; ", "", more > 0 ? "; and " + more + " more" : ""));
    }

    private static <R extends WatchedRun> boolean isOver(List<Option<R>> options, R run) {
        List<String> obstacles = new ArrayList<>();
        for (Option<R> option : options) {
            if (option instanceof Option.Until<R> until) {
                obstacles.addAll(until.obstacles().apply(run));
            } else if (option instanceof Option.FailsIf<R> failure) {
                Optional<String> trouble = failure.trouble().apply(run);
                if (trouble.isPresent()) {
                    run.giveUp(trouble.get());
                    return false;
                }
            }
        }
        Option.Deadline<R> passed = deadlineIn(options)
                .filter(deadline -> run.isOverdue(deadline.after().apply(run)))
                .orElse(null);
        if (obstacles.isEmpty() || (passed != null && passed.goesOn())) {
            return true;
        } else if (passed == null) {
            run.waitOn(obstacles);
        } else {
            run.giveUp("After " + passed.after().apply(run).toSeconds() + " s it still waited on " + summary(obstacles)
                    + ".");
        }
        return false;
    }

    /** An event does not say whether its operation was abandoned. A step that a volume's flow has in both directions is last in both. */
    private static boolean isUndoing(Flow<VolumeRun> flow, Step step) {
        return !flow.has(step, false);
    }

    private static Reaction propose(Optional<Flow.Next> next, boolean undoing, VolumeRun run) {
        return next.<Reaction>map(found -> new Reaction.Proceed(
                        found.reservations(),
                        found.step() == null
                                ? new FinishOperation(run.volumeId(), run.operationId(), undoing)
                                : new TakeStep(run.volumeId(), run.operationId(), found.step(), undoing)))
                .orElse(Reaction.none());
    }

    private static <R> Optional<Option.Deadline<R>> deadlineIn(List<Option<R>> options) {
        return options.stream()
                .flatMap(option -> option instanceof Option.Deadline<R> deadline
                        ? Stream.of(deadline)
                        : Stream.<Option.Deadline<R>>empty())
                .findFirst();
    }
}
