package dev.holdfast.aggregates.volume;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.volume.attachment.FailureRules;
import dev.holdfast.aggregates.volume.attachment.PermitRules;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.repair.ResyncRules;
import dev.holdfast.aggregates.volume.state.Engine;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Permit;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.VolumeCommand.ReportResult;
import dev.holdfast.commands.event.EngineEvent.EngineFenced;
import dev.holdfast.commands.event.OrderEvent.OrderAnswered;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDeleted;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Order.DeleteReplica;
import dev.holdfast.commands.order.Order.StopAttachment;
import dev.holdfast.commands.order.Order.VerifyReplica;
import dev.holdfast.commands.order.Order.WithdrawExport;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.order.ReplicaReport;
import java.util.List;

/** What follows from a node's answer to an order. */
final class AnswerRules {
    private AnswerRules() {}

    /** An answer counts only for an open order, from the node it went to, and in the epoch it was made for. */
    static void answer(VolumeChange change, ReportResult result) {
        OpenOrders.Open open = change.volume().orders().find(result.orderId()).orElse(null);
        if (open == null
                || !open.node().id().equals(result.nodeId())
                || !open.order().epoch().equals(result.epoch())) {
            return;
        }
        change.inAnswerTo(open);
        ReplicaReport replica = result.replica();
        OrderAnswered answer = new OrderAnswered(open.id(), result.outcome(), replica);
        Permit permit = change.volume().permit();
        change.lead(answer);
        if (replica != null && replica.unflushed() && open.order() instanceof Order.OnReplica order) {
            ResyncRules.distrust(change, order.replicaId());
        }
        if (open.order() instanceof Order.ByIdentity cleanUp) {
            cleanedUp(change, cleanUp, result.outcome());
        } else {
            Operation operation = change.operation(requireNonNull(open.origin().operationId()));
            change.ruleFor(operation.currentStep().orElseThrow()).answered(change, operation, open, result.outcome());
        }
        PermitRules.learn(change, permit, permit.dropsIn(open.order(), answer));
    }

    /** Answers to deletes, kills and checks count whenever they come, even long after their operation gave up waiting. */
    static void cleanedUp(VolumeChange change, Order.ByIdentity order, Outcome outcome) {
        Volume volume = change.volume();
        boolean done = outcome instanceof Outcome.Done;
        if (order instanceof DeleteReplica delete && done) {
            volume.replicas()
                    .find(delete.replicaId())
                    .ifPresent(replica -> change.emit(new ReplicaDeleted(replica.id(), replica.node())));
        } else if (order instanceof VerifyReplica verify && done) {
            FailureRules.recover(change, verify.replicaId());
        } else if (order instanceof VerifyReplica verify && !volume.replicas().faulted()) {
            FailureRules.dropDamaged(change, List.of(FailureRules.faultOf(verify.replicaId(), outcome)));
        } else if (order instanceof WithdrawExport && done) {
            fence(change, order, false);
        } else if (order instanceof WithdrawExport
                && outcome instanceof Outcome.Failed failed
                && !failed.faults().isEmpty()) {
            // The export is gone all the same; it is the flush after it that failed.
            fence(change, order, false);
            FailureRules.dropDamaged(change, failed.faults());
        } else if (order instanceof StopAttachment stop && outcome instanceof Outcome.Stopped stopped) {
            if (volume.attachment()
                    .filter(current -> current.id().equals(stop.attachmentId()))
                    .isPresent()) {
                fence(change, order, stopped.clean());
            }
            FailureRules.dropDamaged(change, stopped.faults());
        }
    }

    private static void fence(VolumeChange change, Order order, boolean clean) {
        Volume volume = change.volume();
        Engine.Phase phase = volume.engine().phase();
        boolean news = phase == Engine.Phase.RETIRED || (phase == Engine.Phase.FENCED && clean);
        if (news && volume.attachment().isPresent() && order.epoch().equals(volume.epoch())) {
            change.emit(new EngineFenced(clean));
        }
    }
}
