package dev.holdfast.sagas;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.decision.Flows;
import dev.holdfast.aggregates.node.NodeStanding;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.OperationEvent.StepFinished;
import dev.holdfast.commands.event.OperationEvent.StepStarted;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.operation.Undo;
import dev.holdfast.sagas.attachment.AttachSaga;
import dev.holdfast.sagas.attachment.DetachSaga;
import dev.holdfast.sagas.attachment.ReconfigureSaga;
import dev.holdfast.sagas.backup.BackupSaga;
import dev.holdfast.sagas.backup.StandbySaga;
import dev.holdfast.sagas.backup.TargetSaga;
import dev.holdfast.sagas.cluster.ClusterRun;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.cluster.DrainRun;
import dev.holdfast.sagas.cluster.Moves;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.Line;
import dev.holdfast.sagas.flow.Release;
import dev.holdfast.sagas.flow.Runner;
import dev.holdfast.sagas.membership.DrainSaga;
import dev.holdfast.sagas.membership.MaintenanceSaga;
import dev.holdfast.sagas.membership.MembershipPlanner;
import dev.holdfast.sagas.membership.RemovalSaga;
import dev.holdfast.sagas.membership.RingJoinSaga;
import dev.holdfast.sagas.membership.RingRepairSaga;
import dev.holdfast.sagas.rebuild.RebuildSaga;
import dev.holdfast.sagas.rebuild.RejoinSaga;
import dev.holdfast.sagas.rebuild.ResyncSaga;
import dev.holdfast.sagas.scrub.ScrubSaga;
import dev.holdfast.sagas.snapshot.DeleteSnapshotSaga;
import dev.holdfast.sagas.snapshot.RevertSaga;
import dev.holdfast.sagas.snapshot.SnapshotSaga;
import dev.holdfast.sagas.transfer.CloneSaga;
import dev.holdfast.sagas.transfer.ExportSaga;
import dev.holdfast.sagas.upgrade.RollbackSaga;
import dev.holdfast.sagas.upgrade.UninstallSaga;
import dev.holdfast.sagas.upgrade.UpgradeSaga;
import dev.holdfast.sagas.volume.CreateSaga;
import dev.holdfast.sagas.volume.DeleteSaga;
import dev.holdfast.sagas.volume.ExpandSaga;
import dev.holdfast.sagas.volume.ReconcileSaga;
import dev.holdfast.sagas.volume.RemoveReplicaSaga;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every saga, by the kind of its operation. */
public final class Sagas {
    /** For the aggregates. */
    public static final Flows FLOWS = new Flows() {
        @Override
        public boolean endsWith(OperationKind kind, Step step, boolean undoing) {
            return flowOf(kind).endsWith(step, undoing);
        }

        @Override
        public List<Undo> undoAtOnce(OperationKind kind) {
            return flowOf(kind).undoAtOnce();
        }

        @Override
        public boolean hasUndoSteps(OperationKind kind) {
            return !flowOf(kind).lines(true).isEmpty();
        }
    };

    private static final List<Flow<?>> ALL = Stream.of(OperationKind.values())
            .<Flow<?>>flatMap(kind -> of(kind).anyFlow().stream())
            .toList();

    private static final List<Release> RELEASES =
            ALL.stream().flatMap(flow -> flow.releases().stream()).distinct().toList();

    private static final Set<Class<?>> TRIGGERS = Stream.concat(
                    Stream.of(StepStarted.class, StepFinished.class, OperationAbandoned.class),
                    ALL.stream()
                            .flatMap(flow -> flow.lines(false).stream())
                            .flatMap(line -> line instanceof Line.Await<?> await
                                    ? Stream.of(await.type())
                                    : Stream.<Class<?>>empty()))
            .collect(Collectors.toUnmodifiableSet());

    private Sagas() {}

    /** It has no default, so a new kind does not compile until it is given a flow. */
    public static Saga of(OperationKind kind) {
        return switch (kind) {
            case CREATE -> new Saga.OfVolume(CreateSaga.FLOW);
            case DELETE -> new Saga.OfVolume(DeleteSaga.FLOW);
            case ATTACH -> new Saga.OfVolume(AttachSaga.FLOW);
            case DETACH -> new Saga.OfVolume(DetachSaga.FLOW);
            case RECONFIGURE -> new Saga.OfVolume(ReconfigureSaga.FLOW);
            case REBUILD -> new Saga.OfVolume(RebuildSaga.FLOW);
            case RESYNC -> new Saga.OfVolume(ResyncSaga.FLOW);
            case REJOIN -> new Saga.OfVolume(RejoinSaga.FLOW);
            case REMOVE_REPLICA -> new Saga.OfVolume(RemoveReplicaSaga.FLOW);
            case SCRUB -> new Saga.OfVolume(ScrubSaga.FLOW);
            case RECONCILE -> new Saga.OfVolume(ReconcileSaga.FLOW);
            case EXPAND -> new Saga.OfVolume(ExpandSaga.FLOW);
            case SNAPSHOT -> new Saga.OfVolume(SnapshotSaga.FLOW);
            case DELETE_SNAPSHOT -> new Saga.OfVolume(DeleteSnapshotSaga.FLOW);
            case REVERT -> new Saga.OfVolume(RevertSaga.FLOW);
            case CLONE -> new Saga.OfVolume(CloneSaga.FLOW);
            case EXPORT -> new Saga.OfVolume(ExportSaga.FLOW);
            case BACKUP -> new Saga.OfVolume(BackupSaga.FLOW);
            case FOLLOW -> new Saga.OfVolume(StandbySaga.FOLLOW);
            case PROMOTE -> new Saga.OfVolume(StandbySaga.PROMOTE);
            case DELETE_BACKUP, CLEAN_UP -> new Saga.OfTarget(TargetSaga.CLEAN_UP);
            case VERIFY_BACKUP -> new Saga.OfTarget(TargetSaga.VERIFY);
            case DRAIN -> new Saga.OfNode(DrainSaga.FLOW);
            case START_MAINTENANCE -> new Saga.OfCluster(MaintenanceSaga.START);
            case MAINTENANCE -> new Saga.OfCluster(MaintenanceSaga.FLOW);
            case REMOVE_NODE -> new Saga.OfCluster(RemovalSaga.FLOW);
            case JOIN -> new Saga.OfCluster(RingJoinSaga.FLOW);
            case REPAIR_RING, RECOVER_RING -> new Saga.OfCluster(RingRepairSaga.FLOW);
            case UPGRADE -> new Saga.OfCluster(UpgradeSaga.FLOW);
            case ROLLBACK -> new Saga.OfCluster(RollbackSaga.FLOW);
            case UNINSTALL -> new Saga.OfCluster(UninstallSaga.FLOW);
            case UPDATE,
                    SALVAGE,
                    SETTINGS,
                    RECOVER,
                    CORDON,
                    UNCORDON,
                    RECLAIM,
                    ENABLE_RING,
                    PAUSE,
                    RESUME,
                    FINALISE,
                    SET_TARGET,
                    REMOVE_TARGET -> new Saga.AtOnce();
        };
    }

    /** Most events move no volume's flow, and looking a saga up costs a query. */
    public static boolean mayConcernOne(Event event) {
        if (event instanceof OperationStarted started) {
            return of(started.kind()) instanceof Saga.OfVolume;
        }
        return event instanceof OperationEnded ended
                ? of(ended.kind()) instanceof Saga.OfVolume
                : TRIGGERS.contains(event.getClass());
    }

    /** What an event means for another aggregate. It is sent in log order with the sagas' own commands. */
    public static Optional<Command> relay(Event event, String aggregateId) {
        for (Release release : RELEASES) {
            Optional<Command> command = release.after(event, aggregateId);
            if (command.isPresent()) {
                return command;
            }
        }
        return CloneSaga.wordToClone(event).or(() -> BackupSaga.wordToVolume(event, aggregateId));
    }

    /** Looks at every operation of the nodes and of the cluster. After a crash, it simply looks again. */
    public static Moves watch(ClusterSnapshot cluster) {
        Moves moves = new Moves();
        for (ClusterOperation operation : cluster.state().works()) {
            if (of(operation.kind()) instanceof Saga.OfCluster saga
                    && cluster.state().isRequested(operation)) {
                if (operation.verdict() != null && !FLOWS.hasUndoSteps(operation.kind())) {
                    moves.waitOn(operation.id(), "its rollback");
                } else {
                    Runner.watch(saga.flow(), new ClusterRun(cluster, operation, moves));
                }
            }
        }
        for (ClusterSnapshot.NodeStatus node : cluster.nodes()) {
            NodeStanding.Drain drain = node.standing().drain();
            if (drain != null) {
                Runner.watch(DrainSaga.FLOW, new DrainRun(cluster, node.node(), drain, moves));
            }
        }
        MembershipPlanner.plan(cluster, moves);
        return moves;
    }

    private static Flow<?> flowOf(OperationKind kind) {
        return of(kind).anyFlow().orElseThrow();
    }
}
