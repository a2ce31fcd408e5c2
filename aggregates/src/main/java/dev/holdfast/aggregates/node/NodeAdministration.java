package dev.holdfast.aggregates.node;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.decision.Preconditions;
import dev.holdfast.aggregates.decision.Recorder;
import dev.holdfast.aggregates.decision.Recoveries;
import dev.holdfast.commands.NodeCommand;
import dev.holdfast.commands.NodeCommand.AssignZone;
import dev.holdfast.commands.NodeCommand.CancelDrain;
import dev.holdfast.commands.NodeCommand.SetCordon;
import dev.holdfast.commands.NodeCommand.StartDrain;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.NodeEvent;
import dev.holdfast.commands.event.NodeEvent.CordonChanged;
import dev.holdfast.commands.event.NodeEvent.DrainStarted;
import dev.holdfast.commands.event.NodeEvent.NodeRetired;
import dev.holdfast.commands.event.NodeEvent.SlotReleased;
import dev.holdfast.commands.event.NodeEvent.ZoneAssigned;
import dev.holdfast.commands.event.OperationEvent.CancelRequested;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.OperationEvent.StepFinished;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.operation.Undo;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Tag;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Taking a node out of service and back, and its part of a recovery. It counts as empty only when it has no space promised, whatever a view says. */
record NodeAdministration(Node node, NodeRef ref, Recorder recorder) {
    Reply handle(NodeCommand.Administer command) {
        Preconditions.check(command.precondition(), node.revision());
        if (command instanceof NodeCommand.RequireNodeRevision) {
            return new Reply.Noted();
        } else if (command instanceof SetCordon set) {
            return setCordon(set.cordoned());
        } else if (command instanceof AssignZone assign) {
            Origin origin = start(OperationKind.UPDATE);
            assignZone(origin, assign.zone());
            return succeed(origin, OperationKind.UPDATE);
        } else if (command instanceof NodeCommand.ReclaimNode reclaim) {
            return reclaim(reclaim.address());
        } else if (command instanceof StartDrain) {
            return startDrain();
        } else if (command instanceof CancelDrain cancel) {
            drain().filter(drain -> drain.started().drainId().equals(cancel.drainId()))
                    .ifPresent(this::cancel);
            return new Reply.Accepted(cancel.drainId());
        }
        cordon(recorder.request().origin(), true);
        return new Reply.Noted();
    }

    /** Takes over what a recovery has found. The replicas are there already, so neither a cordon nor the capacity can refuse their space. */
    void adopt(NodeCommand.AdoptNode command) {
        Origin origin = recorder.request().origin();
        node.slots().forEach(rebuild -> add(origin, new SlotReleased(rebuild)));
        node.space().values().stream()
                .filter(held -> !command.space().contains(held))
                .forEach(held -> add(origin, Space.released(held)));
        command.space().stream()
                .filter(wanted -> !wanted.equals(node.space().get(wanted.replicaId())))
                .forEach(wanted -> add(origin, wanted));
        cordon(origin, command.standing().cordoned());
        assignZone(origin, command.standing().zone());
        drain().ifPresent(drain -> end(drain, OperationState.FAILED, Recoveries.cutShort(null)));
    }

    void finishDrain() {
        drain().filter(unused -> node.space().isEmpty())
                .ifPresent(drain -> succeed(drain.origin(actor()), OperationKind.DRAIN));
    }

    void retire() {
        if (!node.space().isEmpty()) {
            throw RefusalCode.CLUSTER_BUSY.exception(ref + " still holds replicas.", "Wait until they have gone.");
        }
        finishDrain();
        add(recorder.request().origin(), new NodeRetired());
    }

    private Reply setCordon(boolean cordoned) {
        OperationKind kind = cordoned ? OperationKind.CORDON : OperationKind.UNCORDON;
        Origin origin = start(kind);
        cordon(origin, cordoned);
        drain().filter(unused -> !cordoned)
                .ifPresent(drain -> end(
                        drain,
                        OperationState.COMPENSATED,
                        new Reason(Reason.Code.OVERTAKEN, "Overtaken by an uncordon.", origin.causedBy())));
        return succeed(origin, kind);
    }

    private Reply reclaim(String address) {
        if (node.reachable()) {
            throw RefusalCode.CLUSTER_BUSY.exception(
                    "The last agent of " + ref + " was heard a moment ago.", "Try again once the node is unreachable.");
        }
        Origin origin = start(OperationKind.RECLAIM);
        add(origin, new NodeEvent.NodeReclaimed(address));
        return succeed(origin, OperationKind.RECLAIM);
    }

    private Reply startDrain() {
        Optional<NodeStanding.Drain> running = drain();
        if (running.isPresent()) {
            return new Reply.Accepted(running.get().started().drainId());
        }
        Origin origin = start(OperationKind.DRAIN);
        OperationId id = requireNonNull(origin.operationId());
        cordon(origin, true);
        add(
                origin,
                new DrainStarted(id, node.promised().inAll(), node.standing().cordoned()));
        add(origin, new StepStarted(id, Step.DRAIN, Epoch.FIRST));
        return new Reply.Accepted(id);
    }

    /** The replicas that have moved stay where they are. */
    private void cancel(NodeStanding.Drain drain) {
        Recorded asked = add(
                drain.origin(actor()),
                new CancelRequested(
                        drain.started().drainId(), recorder.request().note()));
        if (recorder.request().flows().undoAtOnce(OperationKind.DRAIN).contains(Undo.RESTORE_CORDON)) {
            cordon(drain.origin(actor()), drain.started().wasCordoned());
        }
        end(drain, OperationState.COMPENSATED, new Reason(Reason.Code.CANCELLED, "It was cancelled.", asked.id()));
    }

    private void end(NodeStanding.Drain drain, OperationState how, Reason reason) {
        add(drain.origin(actor()), new OperationEnded(drain.started().drainId(), OperationKind.DRAIN, how, reason));
    }

    private void assignZone(Origin origin, @Nullable Tag zone) {
        if (!Objects.equals(zone, node.standing().zone())) {
            add(origin, new ZoneAssigned(zone));
        }
    }

    private void cordon(Origin origin, boolean cordoned) {
        if (cordoned != node.standing().cordoned()) {
            add(origin, new CordonChanged(cordoned));
        }
    }

    private Optional<NodeStanding.Drain> drain() {
        return Optional.ofNullable(node.standing().drain());
    }

    private Origin start(OperationKind kind) {
        OperationId id = OperationId.next(recorder.request().ids());
        Recorded started = add(
                new Origin(actor(), actor(), id, null),
                new OperationStarted(id, kind, recorder.request().note()));
        return new Origin(actor(), actor(), id, started.id());
    }

    private Reply succeed(Origin origin, OperationKind kind) {
        OperationId id = requireNonNull(origin.operationId());
        if (kind == OperationKind.DRAIN) {
            add(origin, new StepFinished(id, Step.DRAIN));
        }
        add(origin, new OperationEnded(id, kind, OperationState.SUCCEEDED, null));
        return new Reply.Accepted(id);
    }

    private Actor actor() {
        return recorder.request().origin().actor();
    }

    private Recorded add(Origin origin, Event event) {
        return recorder.add(ref.name().value(), origin, event);
    }
}
