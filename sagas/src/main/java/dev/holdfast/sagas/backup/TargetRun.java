package dev.holdfast.sagas.backup;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.backup.Job;
import dev.holdfast.commands.TargetCommand.AssignJob;
import dev.holdfast.commands.event.OrderEvent.OrderIssued;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.sagas.cluster.Moves;
import dev.holdfast.sagas.flow.Runner;
import dev.holdfast.sagas.flow.WatchedRun;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An operation of a backup target, as its flow sees it. Any node can do the work, and the node's answer ends the operation. */
public record TargetRun(TargetView target, Job job, List<NodeRef> reachable, Moves moves) implements WatchedRun {
    /** Gives the work to another node if its own is away. */
    List<String> answer() {
        OrderIssued open = job.order();
        if (open == null) {
            // The view has taken in only a part of a decision's events.
            return List.of("a node");
        } else if (!reachable.contains(open.node())) {
            advance(job.step());
        }
        return List.of(TypeNames.named(open.order().getClass()).value() + " on " + open.node());
    }

    @Override
    public @Nullable Step step() {
        return job.step();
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
        Optional<Job> earlier = target.state().inTheWayOf(job);
        if (earlier.isPresent()) {
            waitOn(List.of("the clean-up " + earlier.get().id() + " of the same volume's backups"));
        } else if (reachable.isEmpty()) {
            waitOn(List.of("a reachable node that runs 0.4.0 or later"));
        } else {
            NodeRef node = reachable.get(Math.floorMod(job.id().value().hashCode(), reachable.size()));
            OrderId replaces = job.openOrder().map(OrderIssued::orderId).orElse(null);
            moves.send(new AssignJob(target.name(), job.id(), requireNonNull(next), node, replaces), job.origin());
        }
    }

    @Override
    public void waitOn(List<String> obstacles) {
        moves.waitOn(job.id(), Runner.summary(obstacles));
    }

    @Override
    public void giveUp(String detail) {
        throw new IllegalStateException("A target's work has no deadline: " + detail);
    }
}
