package dev.holdfast.sagas.flow;

import dev.holdfast.commands.Command;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.operation.Undo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The steps of one kind of operation, in order. An abandoned operation takes their undoings instead, last step first. */
public final class Flow<R> {
    /** The commands to send, and the step to take if none is refused. Without a step, the flow is at its end. */
    record Next(List<Command> reservations, @Nullable Step step) {}

    private final List<Line<R>> forward;
    private final List<Line<R>> backward = new ArrayList<>();
    private final List<Undo> undoAtOnce = new ArrayList<>();
    private final List<Release> releases = new ArrayList<>();

    Flow(List<Line<R>> lines) {
        forward = lines;
        for (int index = lines.size() - 1; index >= 0; index--) {
            for (Option<R> option : lines.get(index).options()) {
                if (option instanceof Option.UndoneBySteps<R> undoing) {
                    undoing.steps().lines().stream()
                            .filter(line -> !backward.contains(line))
                            .forEach(backward::add);
                } else if (option instanceof Option.UndoneAtOnce<R> undoing && !undoAtOnce.contains(undoing.undo())) {
                    undoAtOnce.add(undoing.undo());
                } else if (option instanceof Option.UndoneByRelease<R> undoing) {
                    releases.add(undoing.release());
                }
            }
        }
    }

    public List<Line<R>> lines(boolean undoing) {
        return Collections.unmodifiableList(undoing ? backward : forward);
    }

    public List<Undo> undoAtOnce() {
        return List.copyOf(undoAtOnce);
    }

    public List<Release> releases() {
        return List.copyOf(releases);
    }

    /** Whether the operation ends in the decision that finishes the step. */
    public boolean endsWith(Step step, boolean undoing) {
        List<Line<R>> lines = lines(undoing);
        int index = indexOf(step, undoing) + 1;
        while (index < lines.size() && lines.get(index) instanceof Line.Jump<R> jump && jump.condition() == null) {
            index += jump.by();
        }
        return index == lines.size()
                && optionsOf(step, undoing).stream().noneMatch(Option.FreesResources.class::isInstance);
    }

    List<Option<R>> optionsOf(Step step, boolean undoing) {
        return lines(undoing).get(indexOf(step, undoing)).options();
    }

    /** What follows the step, or comes first. Empty if the flow has to wait for an event. */
    Optional<Next> after(@Nullable Step step, boolean undoing, R run) {
        return from(step == null ? 0 : indexOf(step, undoing) + 1, lines(undoing), run);
    }

    /** Empty if the flow does not wait for such an event. */
    Optional<Next> after(Event event, R run) {
        for (int index = 0; index < forward.size(); index++) {
            if (forward.get(index) instanceof Line.Await<R> await
                    && await.type().isInstance(event)) {
                return from(index + 1, forward, run);
            }
        }
        return Optional.empty();
    }

    private static <R> Optional<Next> from(int start, List<Line<R>> lines, R run) {
        List<Command> reservations = new ArrayList<>();
        for (int index = start; index < lines.size(); ) {
            Line<R> line = lines.get(index);
            if (line instanceof Line.Task<R> task) {
                return Optional.of(new Next(reservations, task.step()));
            } else if (line instanceof Line.Await) {
                return Optional.empty();
            } else if (line instanceof Line.Reserve<R> reserve) {
                reservations.addAll(reserve.commands().apply(run));
            }
            index += line instanceof Line.Jump<R> jump
                            && (jump.condition() == null || jump.condition().test(run))
                    ? jump.by()
                    : 1;
        }
        return Optional.of(new Next(reservations, null));
    }

    private int indexOf(Step step, boolean undoing) {
        List<Line<R>> lines = lines(undoing);
        for (int index = 0; index < lines.size(); index++) {
            if (lines.get(index) instanceof Line.Task<R> task && task.step() == step) {
                return index;
            }
        }
        throw new IllegalArgumentException(
                step + " is not among the " + (undoing ? "undoings" : "steps") + " of this flow");
    }

    public boolean has(Step step, boolean undoing) {
        return lines(undoing).stream().anyMatch(line -> line instanceof Line.Task<R> task && task.step() == step);
    }
}
