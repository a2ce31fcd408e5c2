package dev.holdfast.commands.upgrade;

import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.value.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One attempt, and how far it has come. Nothing of it carries over to the next.
 *
 * @param current the node whose turn it is
 * @param changed the nodes that may have left their first version, oldest change first
 * @param behind what the current node's earlier release still served when its agent had switched
 * @param reason why it is rolled back
 */
public record Upgrade(
        OperationId id,
        UpgradePlan plan,
        State state,
        @Nullable NodeRef current,
        List<NodeRef> changed,
        List<NodeOutcome.Behind> behind,
        @Nullable Reason reason) {

    /** An earlier release cannot take over an attachment that this one or a later one has made. */
    public static final Version FIRST_WITH_ENGINE = new Version("0.4.0");
    /** Where an attempt stands. */
    public enum State {
        RUNNING,
        PAUSED,
        COMPLETED,
        FINALISED,
        ROLLING_BACK,
        ROLLED_BACK
    }

    public boolean goesForward() {
        return state == State.RUNNING || state == State.PAUSED;
    }

    public boolean underWay() {
        return goesForward() || state == State.ROLLING_BACK;
    }

    /** Whether it can still be rolled back, and so stands in the way of another. */
    public boolean open() {
        return underWay() || state == State.COMPLETED;
    }

    /** Whether the request is a repeat of this attempt. One that has completed is no answer for nodes that are still behind. */
    public boolean answers(UpgradePlan request) {
        return plan.version().equals(request.version())
                && plan.strategy() == request.strategy()
                && (goesForward()
                        || (state == State.COMPLETED && request.nodes().isEmpty()));
    }

    /** What makes room for another attempt. */
    public String wayOut() {
        return switch (state) {
            case RUNNING -> "Let it complete and finalise it, or roll it back.";
            case PAUSED -> "Resume it, or roll it back.";
            case ROLLING_BACK -> "Let its rollback finish, or run that again if it has failed.";
            case COMPLETED -> "Finalise it, or roll it back.";
            case FINALISED, ROLLED_BACK -> "Start another.";
        };
    }

    /** What is safe to assume without knowing how far it came: any of its nodes may have changed. */
    public Upgrade withoutProgress() {
        return new Upgrade(
                id,
                plan,
                underWay() ? State.RUNNING : state,
                null,
                plan.nodes().stream().map(UpgradePlan.Entry::node).toList(),
                List.of(),
                null);
    }

    public boolean inPlace() {
        return plan.strategy() == UpgradePlan.Strategy.IN_PLACE;
    }

    /** The version that the node is heading for. */
    public Version goalOf(NodeRef node) {
        return goesForward()
                ? plan.version()
                : plan.nodes().stream()
                        .filter(entry -> entry.node().equals(node))
                        .findFirst()
                        .orElseThrow()
                        .from();
    }
}
