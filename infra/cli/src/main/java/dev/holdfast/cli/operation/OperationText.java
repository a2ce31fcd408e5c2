package dev.holdfast.cli.operation;

import dev.holdfast.api.client.Answers;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.cli.text.Durations;
import dev.holdfast.cli.text.ProgressText;
import dev.holdfast.cli.text.Table;
import dev.holdfast.cli.text.Table.Column;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.summary.Progress;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Operations, for people. */
public final class OperationText {
    private OperationText() {}

    static Table table(List<OperationInfo> operations) {
        return Table.of(
                operations,
                new Column<>("ID", OperationInfo::id),
                new Column<>("KIND", each -> Answers.word(each.kind())),
                new Column<>("TARGET", OperationInfo::target),
                new Column<>("STATE", each -> Answers.word(each.state())),
                new Column<>("ACTOR", OperationInfo::actor),
                new Column<>("AGE", each -> Durations.since(each.startedAt())),
                new Column<>("TOOK", each -> took(each.startedAt(), each.endedAt())),
                new Column<>("DETAIL", OperationText::detail));
    }

    static List<String> describe(OperationInfo operation) {
        Table fields = new Table()
                .field("ID", operation.id())
                .field("Kind", Answers.word(operation.kind()))
                .field("Target", operation.target() + " (" + operation.targetId() + ")")
                .field("Replica", operation.replicaId())
                .field("Actor", operation.actor())
                .field("Note", operation.note())
                .field("State", Answers.word(operation.state()))
                .field("Reason", reason(operation.reason()))
                .field("Waiting on", operation.waitingOn())
                .field("Progress", ProgressText.of(operation.progress()))
                .field("Started", operation.startedAt().truncatedTo(ChronoUnit.MILLIS))
                .field("Took", took(operation.startedAt(), operation.endedAt()));
        Table steps = new Table().row("STEP", "STATE", "TOOK");
        operation
                .steps()
                .forEach(step ->
                        steps.row(Answers.word(step.name()), step.state(), took(step.startedAt(), step.endedAt())));
        return operation.steps().isEmpty() ? fields.lines() : fields.above(steps);
    }

    public static String summary(OperationInfo operation) {
        String state = operation.state() == null
                ? "is in a state that this program does not know"
                : switch (operation.state()) {
                    case RUNNING -> "is running";
                    case SUCCEEDED -> "succeeded";
                    case FAILED -> "failed";
                    case COMPENSATED -> "was compensated";
                };
        String detail = detail(operation);
        String sentence = "Operation " + operation.id() + " (" + Answers.word(operation.kind()) + " "
                + operation.target() + ") " + state + (detail.isEmpty() ? "" : ": " + detail);
        return sentence.endsWith(".") ? sentence : sentence + ".";
    }

    static String activity(OperationInfo operation) {
        String waiting = operation.waitingOn() == null ? "" : "waiting on " + operation.waitingOn();
        Progress progress = operation.progress();
        if (progress == null) {
            return waiting;
        }
        boolean heldUp = operation.kind() == OperationKind.DRAIN || progress.bytesPerSecond() == 0;
        return ProgressText.of(progress) + (heldUp && !waiting.isEmpty() ? ", " + waiting : "");
    }

    private static String detail(OperationInfo operation) {
        return operation.reason() == null ? activity(operation) : reason(operation.reason());
    }

    private static String reason(@Nullable Reason reason) {
        if (reason == null) {
            return "";
        }
        String event = reason.eventId() == null ? "" : ", event " + reason.eventId();
        return reason.detail() + " (" + Answers.word(reason.code()) + event + ")";
    }

    private static String took(Instant start, @Nullable Instant end) {
        return end == null ? "" : Durations.format(Duration.between(start, end));
    }
}
