package dev.holdfast.sagas.cluster;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.ClusterCommand.Advance;
import dev.holdfast.commands.ClusterCommand.FailUpgrade;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.NodeCommand.RetireNode;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.sagas.flow.Runner;
import dev.holdfast.sagas.flow.WatchedRun;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An operation of the cluster, as its flow sees it. */
public record ClusterRun(ClusterSnapshot cluster, ClusterOperation operation, Moves moves) implements WatchedRun {
    public ClusterState state() {
        return cluster.state();
    }

    /** The upgrade that the operation carries out, or rolls back. */
    public Upgrade upgrade() {
        return state().latestUpgrade().orElseThrow();
    }

    public boolean hasRing() {
        return state().ring() != null;
    }

    /** Proposes commands for one transaction, on the operation's behalf. */
    public void send(Command... commands) {
        moves.add(new Moves.Move(List.of(commands), operation.elsewhere(), List.of()));
    }

    @Override
    public @Nullable Step step() {
        return operation.step();
    }

    @Override
    public boolean undoing() {
        return operation.verdict() != null;
    }

    @Override
    public boolean isOverdue(Duration timeout) {
        return cluster.isOverdue(operation, timeout);
    }

    /** A membership ends only if its node confirms, in the same transaction, that it is empty. */
    @Override
    public void advance(@Nullable Step next) {
        Advance advance = new Advance(operation.id(), operation.lastEvent(), next, countedOn());
        List<NodeRef> dismissed = operation.step() == Step.DROP_MEMBER
                ? operation.node().map(List::of).orElse(state().members())
                : List.of();
        Stream<Command> retirements = dismissed.stream()
                .filter(node -> cluster.status(node).isPresent())
                .map(node -> new RetireNode(node.id()));
        moves.add(new Moves.Move(
                Stream.concat(retirements, Stream.of(advance)).toList(), operation.elsewhere(), dismissed));
    }

    @Override
    public void waitOn(List<String> obstacles) {
        moves.waitOn(operation.id(), Runner.summary(obstacles));
    }

    /** Only an upgrade's flow gives a step up. */
    @Override
    public void giveUp(String detail) {
        send(new FailUpgrade(operation.id(), operation.lastEvent(), detail));
    }

    private List<NodeId> countedOn() {
        return switch (operation.kind()) {
            // An upgrade needs a node's agent, whether or not its corosync runs.
            case UPGRADE, ROLLBACK -> cluster.reachable();
            case START_MAINTENANCE -> state().outOfMaintenance(cluster.reachable());
            default -> cluster.up();
        };
    }
}
