package dev.holdfast.aggregates.volume.attachment;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.volume.operation.Abandonment;
import dev.holdfast.aggregates.volume.operation.Conflicts;
import dev.holdfast.aggregates.volume.operation.StepRule;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Attachment;
import dev.holdfast.aggregates.volume.state.OpenOrders;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.VolumeCommand.RefreshEngine;
import dev.holdfast.commands.event.EngineEvent.EngineOrdered;
import dev.holdfast.commands.event.EngineEvent.EngineRequested;
import dev.holdfast.commands.event.EngineEvent.EngineRetired;
import dev.holdfast.commands.event.EngineEvent.EngineStarted;
import dev.holdfast.commands.event.EngineEvent.ExportFailed;
import dev.holdfast.commands.event.EngineEvent.ReplicaExported;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.event.VolumeEvent.RefreshRequested;
import dev.holdfast.commands.event.VolumeEvent.VolumeAttached;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.EngineTerms;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Order.ExportReplica;
import dev.holdfast.commands.order.Order.StartEngine;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.volume.Placement;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Bringing up an epoch's engine: the one sequence behind an attach, a move, and every change to the replica set.
 *
 * <p>An engine needs every member that it has not dropped to acknowledge a write. So once its drops are known, and any other member has
 * withdrawn its old export, no older engine can acknowledge anything. The new engine is ordered only after every remaining member has.
 */
public final class ReconfigureRules {
    private static final int MAX_BLAMELESS_STARTS = 3;

    private ReconfigureRules() {}

    /** Replaces the engine, if there is to be one. That makes any repair stale. */
    public static void reconfigure(VolumeChange change) {
        Volume volume = change.volume();
        if (volume.is(Attachment.Phase.REPAIRING)) {
            RepairEngineRules.releaseHost(change, change.overtaken());
        } else if (volume.engine().isWanted()
                && !volume.is(Attachment.Phase.ABORTING)
                && !volume.replicas().isLost()) {
            OperationId id = volume.operations()
                    .startingEngine()
                    .map(Operation::id)
                    .orElseGet(() -> change.spawn(OperationKind.RECONFIGURE, null));
            Conflicts.overtake(change, OperationKind.RECONFIGURE, id);
            requestEngine(change, id);
        }
    }

    public static void refresh(VolumeChange change, RefreshEngine command) {
        Volume volume = change.volume();
        boolean serving =
                volume.attachment().filter(attachment -> !attachment.isEnding()).isPresent();
        if (serving && volume.engine().isRunning() && volume.epoch().equals(command.epoch())) {
            change.lead(new RefreshRequested(command.node(), command.version()));
            reconfigure(change);
        }
    }

    public static void requestEngine(VolumeChange change, OperationId operation) {
        requestEngine(change, operation, null);
    }

    static void requestEngine(VolumeChange change, OperationId operation, @Nullable AttachmentId after) {
        leaveEpoch(change);
        change.emit(operation, new EngineRequested(change.volume().epoch().next(), after));
    }

    private static void leaveEpoch(VolumeChange change) {
        Abandonment.stopAll(
                change, operation -> operation.is(OperationKind.SNAPSHOT) && !operation.isQueued(), change.overtaken());
        change.cancelOrders(open -> !(open.order() instanceof Order.UploadBackup));
    }

    public static void retireEngine(VolumeChange change) {
        leaveEpoch(change);
        change.emit(new EngineRetired(change.volume().epoch().next()));
    }

    /** The engine's agent cannot reach these replicas either, so it is not just their agents that are away. */
    static void stopAwaiting(VolumeChange change, List<ReplicaId> silent, boolean holding) {
        Volume volume = change.volume();
        // An order that is cancelled is not given again, so none is while there would still be nobody to go on with.
        boolean helps = ExportReplicas.anyExported(volume)
                || (!holding
                        && volume.orders().of(ExportReplica.class).stream()
                                .allMatch(export -> silent.contains(export.replicaId())));
        if (helps
                && volume.operations()
                        .startingEngine()
                        .filter(Operation::isOverdue)
                        .isPresent()) {
            change.cancelOrders(
                    open -> open.order() instanceof ExportReplica export && silent.contains(export.replicaId()));
        }
    }

    public static void orderExport(VolumeChange change, Placement replica) {
        Volume volume = change.volume();
        AttachmentId attachment = volume.attachment().orElseThrow().id();
        change.order(
                replica.node(),
                new ExportReplica(
                        volume.id(),
                        volume.epoch(),
                        replica.replicaId(),
                        attachment,
                        volume.size(),
                        volume.layout().revertId()));
    }

    public static final class ExportReplicas implements StepRule {

        @Override
        public void begin(VolumeChange change, Operation operation) {
            change.volume().replicas().inSync().forEach(replica -> orderExport(change, replica.placement()));
            PermitRules.revokeIfNeeded(change, false);
        }

        @Override
        public void overdue(VolumeChange change, Operation operation) {
            PermitRules.revokeIfNeeded(change, true);
        }

        @Override
        public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
            if (order.order() instanceof ExportReplica export) {
                exported(change, operation, export.replicaId(), outcome);
                PermitRules.revokeIfNeeded(change, false);
            } else if (outcome instanceof Outcome.Failed) {
                PermitRules.awaitWitnesses(change);
            }
        }

        private static void exported(VolumeChange change, Operation operation, ReplicaId replica, Outcome outcome) {
            if (outcome instanceof Outcome.Exported exported
                    && exported.endpoint().replicaId().equals(replica)) {
                change.emit(new ReplicaExported(exported.endpoint()));
                FailureRules.recover(change, replica);
                if (operation.isOverdue()) {
                    // The delay may not have been the fault of the others, so they get their full time from now.
                    change.emit(new StepStarted(
                            operation.id(),
                            Step.EXPORT_REPLICAS,
                            change.volume().epoch()));
                }
            } else {
                change.emit(new ExportFailed(FailureRules.faultOf(replica, outcome)));
            }
        }

        /**
         * A client's engine may still be serving while every agent is silent, so that alone faults no attached volume. Nor is the replica on the
         * client's own node given up for silence, since no engine could start without that node's agent. While the last permit is open, the client waits for witnesses.
         */
        @Override
        public boolean isDone(Volume volume, Operation operation) {
            Attachment attachment = volume.attachment().orElseThrow();
            boolean awaitsClientNode = volume.orders().all().stream()
                    .anyMatch(open -> open.belongsTo(operation.id())
                            && open.order() instanceof ExportReplica
                            && open.node().equals(attachment.node()));
            if (volume.permit().isOpen() && attachment.announced()) {
                return volume.orders().forward(operation).isEmpty();
            }
            boolean mayGoOn = !attachment.announced() || (anyExported(volume) && !awaitsClientNode);
            return !volume.orders().awaits(operation, ExportReplica.class) || (operation.isOverdue() && mayGoOn);
        }

        @Override
        public void conclude(VolumeChange change, Operation operation) {
            Volume volume = change.volume();
            List<Fault> faults = volume.replicas().inSync().stream()
                    .map(Replica::id)
                    .filter(id -> !volume.engine().endpoints().containsKey(id))
                    .map(id -> volume.engine()
                            .failedExports()
                            .getOrDefault(
                                    id, new Fault(id, Fault.Cause.UNREACHABLE, "Its node did not answer in time.")))
                    .toList();
            change.cancelOrders(open -> open.belongsTo(operation.id()));
            if (volume.permit().isOpen()) {
                PermitRules.faultIfOpen(change);
                return;
            }
            volume.engine().endpoints().keySet().forEach(exported -> FailureRules.recover(change, exported));
            // No engine has been ordered in this epoch, so the set can shrink without another.
            FailureRules.shrink(change, faults);
        }

        private static boolean anyExported(Volume volume) {
            return volume.engine().endpoints().keySet().stream().anyMatch(volume.replicas()::isInSync);
        }
    }

    public static final class Start implements StepRule {
        /** Only the exports of this epoch fence the engines before it. A new epoch forgets the finished steps. */
        @Override
        public boolean admits(Volume volume, Operation operation) {
            return operation.hasFinished(Step.EXPORT_REPLICAS);
        }

        @Override
        public void begin(VolumeChange change, Operation operation) {
            Volume volume = change.volume();
            Attachment attachment = volume.attachment().orElseThrow();
            // The first is read from, and wins a tie: the source of a resync, and otherwise the local one.
            List<ReplicaId> members = volume.replicas().inSync().stream()
                    .sorted(Comparator.comparing(Replica::standing)
                            .thenComparing(replica -> !replica.node().equals(attachment.node())))
                    .map(Replica::id)
                    .toList();
            List<Endpoint> endpoints =
                    members.stream().map(volume.engine()::endpointOf).toList();
            EngineTerms terms = PermitRules.termsFor(volume, endpoints);
            change.emit(new EngineOrdered(members, terms.away()));
            change.order(
                    attachment.node(),
                    new StartEngine(
                            volume.id(),
                            volume.epoch(),
                            attachment.id(),
                            volume.size(),
                            endpoints,
                            attachment.phase() != Attachment.Phase.REPAIRING,
                            volume.replicas().having(Replica.Standing.DIVERGED).stream()
                                    .map(Replica::id)
                                    .toList(),
                            terms,
                            volume.rejoinable().lastEngine()));
        }

        @Override
        public void answered(VolumeChange change, Operation operation, OpenOrders.Open order, Outcome outcome) {
            Attachment attachment = change.volume().attachment().orElseThrow();
            if (outcome instanceof Outcome.Started started) {
                change.emit(new EngineStarted());
                if (attachment.phase() == Attachment.Phase.ATTACHING) {
                    change.lead(new VolumeAttached(attachment.id(), attachment.node(), requireNonNull(started.uri())));
                }
                FailureRules.dropDamaged(change, started.faults());
            } else if (outcome instanceof Outcome.Failed failed && failed.code() != FailureCode.FRONTEND_LOST) {
                retry(change, operation, attachment, failed);
            } else {
                DetachRules.abort(change, FailureRules.frontendLost(change, attachment));
            }
        }

        private static void retry(
                VolumeChange change, Operation operation, Attachment attachment, Outcome.Failed failed) {
            if (failed.faults().stream()
                    .anyMatch(fault -> change.volume().replicas().isInSync(fault.replicaId()))) {
                FailureRules.drop(change, failed.faults());
            } else if (operation.enginesRequested() < MAX_BLAMELESS_STARTS
                    && attachment.phase() != Attachment.Phase.REPAIRING) {
                reconfigure(change);
            } else {
                FailureRules.orderFailed(change, operation, attachment.node(), failed);
            }
        }

        /** A client's I/O holds until its node's agent is back, or until somebody detaches or moves the volume. */
        @Override
        public void overdue(VolumeChange change, Operation operation) {
            if (!change.volume().attachment().orElseThrow().announced()) {
                Abandonment.timedOut(change, operation);
            }
        }

        @Override
        public boolean isDone(Volume volume, Operation operation) {
            return volume.engine().isRunning();
        }
    }

    public static final class Await implements StepRule {

        @Override
        public boolean isDone(Volume volume, Operation operation) {
            return operation.is(OperationKind.DETACH)
                    ? operation.isOverdue() || !Conflicts.mustWait(volume, OperationKind.DETACH)
                    : volume.isSettled();
        }
    }
}
