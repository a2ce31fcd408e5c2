package system.docs;

import static java.util.stream.Collectors.joining;
import static system.docs.Reference.code;
import static system.docs.Reference.table;

import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.sagas.Saga;
import dev.holdfast.sagas.Sagas;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.Line;
import dev.holdfast.sagas.flow.Option;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The sagas' flows and a volume's conflicts, as Markdown. */
final class OperationReference {
    private OperationReference() {}

    static String steps(OperationKind kind, Flow<?> flow) {
        List<? extends Line<?>> lines = flow.lines(false);
        StringBuilder list = new StringBuilder();
        int number = 0;
        for (int index = 0; index < lines.size(); index++) {
            Line<?> line = lines.get(index);
            if (line instanceof Line.Task || !line.options().isEmpty()) {
                // A step that a flow lists twice has the options of its first place.
                Line<?> first = line instanceof Line.Task
                        ? lines.stream()
                                .filter(other -> name(other).equals(name(line)))
                                .findFirst()
                                .orElseThrow()
                        : line;
                list.append("%d. %s%s%s%s\n"
                        .formatted(
                                ++number,
                                name(line),
                                deadline(kind, first),
                                frequency(lines, index),
                                undoing(kind, line)));
            }
        }
        return list.toString();
    }

    static String withoutSteps() {
        return Stream.of(OperationKind.values())
                .filter(kind -> Sagas.of(kind).anyFlow().isEmpty())
                .map(Reference::code)
                .collect(joining(", ", "", "\n"));
    }

    static String conflicts() {
        List<OperationKind> running = Stream.of(OperationKind.values())
                .filter(kind -> Sagas.of(kind) instanceof Saga.OfVolume)
                .toList();
        List<Conflicts.Rule> rules = List.of(Conflicts.Rule.WAIT, Conflicts.Rule.NO, Conflicts.Rule.UNDO);
        return table(
                List.of("A new", "Waits for", "Is refused during", "Compensates"),
                Stream.of(OperationKind.values())
                        .filter(kind -> kind.scope() == OperationKind.Scope.VOLUME)
                        .map(arriving -> Stream.concat(
                                        Stream.of(code(arriving)),
                                        rules.stream()
                                                .map(rule -> running.stream()
                                                        .filter(other -> Conflicts.between(arriving, other) == rule)
                                                        .map(TypeNames::spell)
                                                        .collect(joining(", "))))
                                .toList()));
    }

    private static String name(Line<?> line) {
        if (line instanceof Line.Task<?> task) {
            return code(task.step());
        }
        return line instanceof Line.Await ? "Request" : "Reservation";
    }

    /** Conditions and loops are jumps: forward over a line that may be skipped, and back over one that is repeated. */
    private static String frequency(List<? extends Line<?>> lines, int index) {
        String frequency = "";
        for (int from = 0; from < lines.size(); from++) {
            if (lines.get(from) instanceof Line.Jump<?> jump) {
                int to = from + jump.by();
                if (to <= index && index < from) {
                    return ", repeated";
                } else if (from < index && index < to) {
                    frequency = ", if needed";
                }
            }
        }
        return frequency;
    }

    /** Only the deadlines of an upgrade and of a maintenance depend on the running operation. */
    private static String deadline(OperationKind kind, Line<?> line) {
        for (Option<?> option : line.options()) {
            if (option instanceof Option.Deadline<?> deadline) {
                return switch (kind) {
                    case UPGRADE -> " (`--gate`)";
                    case MAINTENANCE -> " (`replenishAfterSeconds`)";
                    default -> " (" + deadline.after().apply(null).toSeconds() + " s)";
                };
            }
        }
        return "";
    }

    private static String undoing(OperationKind kind, Line<?> line) {
        List<String> parts = new ArrayList<>();
        for (Option<?> option : line.options()) {
            if (option instanceof Option.UndoneAtOnce<?> atOnce) {
                parts.add(code(atOnce.undo()));
            } else if (option instanceof Option.UndoneByRelease<?> release) {
                parts.add("releasing the " + TypeNames.spell(release.release()).replace('-', ' '));
            } else if (option instanceof Option.UndoneBySteps<?> steps) {
                steps.steps().lines().forEach(step -> parts.add(name(step) + deadline(kind, step)));
            }
        }
        return parts.isEmpty() ? "" : "; undone by " + String.join(", ", parts);
    }
}
