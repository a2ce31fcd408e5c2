package dev.holdfast.commands.upgrade;

import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.NodeOrderEvent.NodeOrderAnswered;
import dev.holdfast.commands.event.UpgradeEvent.RollbackStarted;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeCompleted;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeFinalised;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeNodeFinished;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeNodeStarted;
import dev.holdfast.commands.event.UpgradeEvent.UpgradePaused;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeResumed;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeRolledBack;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeStarted;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.value.NodeRef;
import dev.holdfast.commands.value.Version;
import java.util.List;
import java.util.stream.Stream;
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
    /** Where an attempt stands. */
    public enum State {
        RUNNING,
        PAUSED,
        COMPLETED,
        FINALISED,
        ROLLING_BACK,
        ROLLED_BACK
    }

    public static Upgrade of(UpgradeStarted started) {
        return new Upgrade(started.upgradeId(), started.plan(), State.RUNNING, null, List.of(), List.of(), null);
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
                plan.nodes().stream().map(UpgradePlan.Turn::node).toList(),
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
                        .filter(turn -> turn.node().equals(node))
                        .findFirst()
                        .orElseThrow()
                        .from();
    }

    public Upgrade on(Event event) {
        if (event instanceof UpgradeNodeStarted started) {
            return new Upgrade(
                    id,
                    plan,
                    state,
                    started.node(),
                    Stream.concat(changed.stream(), Stream.of(started.node()))
                            .distinct()
                            .toList(),
                    List.of(),
                    reason);
        } else if (event instanceof UpgradeNodeFinished finished) {
            return new Upgrade(
                    id,
                    plan,
                    state,
                    null,
                    changed.stream()
                            .filter(node -> goesForward() || !node.equals(finished.node()))
                            .toList(),
                    List.of(),
                    reason);
        } else if (event instanceof NodeOrderAnswered answered
                && answered.outcome() instanceof NodeOutcome.Switched switched
                && answered.node().equals(current)) {
            return new Upgrade(id, plan, state, current, changed, switched.behind(), reason);
        } else if (event instanceof RollbackStarted rollback) {
            return new Upgrade(id, plan, State.ROLLING_BACK, null, changed, List.of(), rollback.reason());
        }
        State next = stateAfter(event);
        return next == state ? this : new Upgrade(id, plan, next, current, changed, behind, reason);
    }

    private State stateAfter(Event event) {
        if (event instanceof UpgradePaused) {
            return State.PAUSED;
        } else if (event instanceof UpgradeResumed) {
            return State.RUNNING;
        } else if (event instanceof UpgradeCompleted) {
            return State.COMPLETED;
        } else if (event instanceof UpgradeRolledBack) {
            return State.ROLLED_BACK;
        }
        return event instanceof UpgradeFinalised ? State.FINALISED : state;
    }
}
