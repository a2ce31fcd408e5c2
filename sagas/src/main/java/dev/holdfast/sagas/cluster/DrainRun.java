package dev.holdfast.sagas.cluster;

import dev.holdfast.aggregates.node.NodeStanding;
import dev.holdfast.commands.NodeCommand.FinishDrain;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.sagas.flow.Runner;
import dev.holdfast.sagas.flow.WatchedRun;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A node's drain, as its flow sees it. The node starts the one step itself, and gives it no deadline. */
public record DrainRun(ClusterSnapshot cluster, NodeRef node, NodeStanding.Drain drain, Moves moves)
        implements WatchedRun {
    @Override
    public Step step() {
        return Step.DRAIN;
    }

    @Override
    public boolean undoing() {
        return false;
    }

    @Override
    public boolean isOverdue(Duration timeout) {
        return false;
    }

    @Override
    public void advance(@Nullable Step next) {
        moves.send(new FinishDrain(node.id()), drain.origin(Actor.HOLDFAST));
    }

    @Override
    public void waitOn(List<String> obstacles) {
        moves.waitOn(drain.started().drainId(), Runner.summary(obstacles));
    }

    @Override
    public void giveUp(String detail) {
        throw new IllegalStateException("A drain ends only when it is done, or is cancelled: " + detail);
    }
}
