package simulation;

import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.aggregates.node.Node;
import dev.holdfast.aggregates.volume.state.Attachment;
import dev.holdfast.aggregates.volume.state.Lifecycle;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.backup.RestorePoint;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.SagaState;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The promises that are about the whole system. Those about one order, write or request are checked where it happens. */
final class Promises {
    private final ModelServer server;
    private final Network network;
    private final Ledger ledger;
    private final Faults faults;
    private final Set<VolumeId> lost;

    Promises(ModelServer server, Network network, Ledger ledger, Faults faults, Set<VolumeId> lost) {
        this.lost = lost;
        this.server = server;
        this.network = network;
        this.ledger = ledger;
        this.faults = faults;
    }

    /** P1 and P4, which hold at every moment. */
    void checkSafety() {
        ledger.followLog();
        for (Volume volume : server.volumes.states()) {
            if (stageOf(volume) == Lifecycle.Stage.READY) {
                Violation.unless(
                        !volume.replicas().inSync().isEmpty()
                                || lost.contains(((Lifecycle.Present) volume.lifecycle()).id()),
                        "P4",
                        () -> volume.lifecycle() + " has no in-sync replica");
                for (Replica replica : volume.replicas().inSync()) {
                    ModelReplica file = fileOf(replica);
                    Violation.unless(
                            file != null || faults.destroyed.contains(replica.id()),
                            "P4",
                            () -> replica.id() + " is recorded as in sync, and was deleted");
                    if (file != null) {
                        if (!ledger.mayYetLearnOfDrop(volume, replica.id())) {
                            ledger.requireFlushedWritesOn(file, volume.layout().revertId());
                        }
                        volume.layout()
                                .standby()
                                .ifPresent(standby -> ledger.backups.requireOn(
                                        file, standby, volume.layout().revertId()));
                        Size size =
                                ((Lifecycle.Present) volume.lifecycle()).spec().size();
                        Violation.unless(
                                !file.stamp.sizeBytes().exceeds(size) && !size.exceeds(file.stamp.largestSize()),
                                "P1",
                                () -> file + " is in sync with a volume of " + size);
                        for (Snapshot snapshot : volume.layout().snapshots()) {
                            if (snapshot.is(SnapshotState.READY)) {
                                ledger.snapshots.requireOn(file, snapshot.id());
                            }
                        }
                    }
                }
            }
        }
    }

    /** P8, which holds once everything has gone quiet. */
    void checkRest() {
        for (SagaState run : server.runs.values()) {
            Volume volume = server.volumes.state(run.volumeId());
            Optional<Volume> original = Optional.ofNullable(volume.layout().source())
                    .map(VolumeSource::copyOf)
                    .map(source -> server.volumes.state(source.volumeId()));
            require(isStranded(volume) || original.filter(this::isStranded).isPresent(), "a saga still runs: " + run);
        }
        // An uninstall leaves no node to do a target's work.
        boolean hasNodes = !server.state().members().isEmpty();
        for (OperationView operation : server.views.operations.values()) {
            require(
                    operation.hasEnded()
                            || (!hasNodes && operation.header().targetType() == AggregateType.BACKUP_TARGET)
                            || server.runs.containsKey(operation.header().id()),
                    "it has not ended: " + operation);
        }
        server.volumes.states().forEach(this::checkVolume);
        if (hasNodes) {
            network.targets.forEach(ledger.backups::checkRest);
        }
        network.nodes.stream().filter(node -> !node.lost).forEach(this::checkNode);
        long held = server.names.states().stream().filter(Optional::isPresent).count();
        require(
                held == server.views.volumes().size(),
                held + " names are held by " + server.views.volumes().size() + " volumes");
    }

    private void checkVolume(Volume volume) {
        Lifecycle.Present present = (Lifecycle.Present) volume.lifecycle();
        VolumeView view = server.views.volumes.get(present.id().value());
        List<Replica> inSync = volume.replicas().inSync();
        require(
                volume.orders().byId().values().stream().allMatch(open -> isDeadMember(open.node())),
                "orders are still open: " + volume.orders());
        long kept = volume.replicas().byId().values().stream()
                .filter(replica -> replica.standing() != Replica.Standing.DISCARDED || !isDeadMember(replica.node()))
                .count();
        Violation.unless(
                view.revision() == volume.revision()
                        && view.epoch().equals(volume.engine().epoch())
                        && view.replicas().stream()
                                        .filter(replica -> replica.state() == ReplicaState.IN_SYNC)
                                        .count()
                                == inSync.size(),
                "P9",
                () -> view + " differs from " + volume);
        if (present.stage() == Lifecycle.Stage.DELETED) {
            require(kept == 0, present.name() + " is deleted, and still has replicas");
        } else if (inSync.stream().anyMatch(replica -> fileOf(replica) != null && !network.isLost(replica.node()))) {
            require(
                    volume.health() == Health.HEALTHY && kept == present.spec().replicaCount(),
                    "it did not heal: " + view);
            require(
                    inSync.stream().map(Replica::node).distinct().count() == inSync.size(),
                    "two replicas share a node: " + view);
            for (int block = 0; block < ModelReplica.BLOCKS; block++) {
                int index = block;
                Violation.unless(
                        inSync.stream()
                                        .mapToLong(replica -> fileOf(replica).cached[index])
                                        .filter(held -> held != Ledger.ROT)
                                        .distinct()
                                        .count()
                                <= 1,
                        "P10",
                        () -> "the replicas differ: " + view);
            }
            inSync.forEach(replica -> checkLayers(volume, replica));
            volume.layout()
                    .standby()
                    .ifPresent(standby -> require(
                            network
                                    .target(standby.point().target())
                                    .list(standby.point().backup().volumeId())
                                    .stream()
                                    .noneMatch(backup -> standby.isBehind(
                                            RestorePoint.of(standby.point().target(), backup))),
                            "the standby is behind: " + view));
            volume.attachment().ifPresent(attachment -> {
                ModelAttachment running =
                        network.node(attachment.node().id()).attachments.get(attachment.id());
                require(
                        attachment.phase() == Attachment.Phase.ATTACHED && running != null && running.drain(),
                        "its I/O is held: " + view);
            });
        }
    }

    private void checkLayers(Volume volume, Replica replica) {
        ReplicaStamp stamp = fileOf(replica).stamp;
        Size size = volume.size()
                .plus(new Size(ModelLayers.LAYER.bytes() * stamp.snapshots().size()));
        List<SnapshotId> kept = volume.layout().in(SnapshotState.READY).stream()
                .filter(snapshot -> !snapshot.temporary() || ledger.backups.isBase(snapshot))
                .map(Snapshot::id)
                .toList();
        require(
                volume.layout().snapshots().size() == kept.size()
                        && stamp.snapshots().equals(kept),
                stamp + " does not have just the snapshots " + volume.layout());
        require(
                server.nodes
                        .state(replica.node().id())
                        .space()
                        .get(replica.id())
                        .sizeBytes()
                        .equals(size),
                replica + " has another size reserved than " + size);
    }

    private void checkNode(ModelNode node) {
        Node record = server.nodes.state(node.ref.id());
        Set<ReplicaId> recorded = server.volumes.states().stream()
                .flatMap(volume -> volume.replicas().byId().values().stream())
                .filter(replica -> replica.node().equals(node.ref))
                .map(Replica::id)
                .collect(Collectors.toSet());
        Set<AttachmentId> attached = server.volumes.states().stream()
                .flatMap(volume -> volume.attachment().stream())
                .map(Attachment::id)
                .collect(Collectors.toSet());
        node.replicas
                .values()
                .forEach(replica -> require(replica.shares.isEmpty(), replica + " still serves " + replica.shares));
        require(record.slots().isEmpty(), node.ref + " leaks rebuild slots: " + record.slots());
        require(
                record.space().keySet().equals(recorded),
                node.ref + " reserves space for " + record.space().keySet() + ", and holds " + recorded);
        require(recorded.containsAll(node.replicas.keySet()), node.ref + " leaks files: " + node.replicas.keySet());
        require(
                attached.containsAll(node.attachments.keySet()),
                node.ref + " leaks processes: " + node.attachments.keySet());
    }

    /** Its engine cannot be shown to be fenced, because no replica is left to shut it out. So its detach has to wait. */
    private boolean isStranded(Volume volume) {
        return volume.attachment()
                        .filter(attachment -> isDeadMember(attachment.node()))
                        .isPresent()
                && volume.replicas().inSync().stream().allMatch(replica -> network.isLost(replica.node()));
    }

    /** Once a node has been removed, nothing may wait for it. */
    private boolean isDeadMember(NodeRef node) {
        return network.isLost(node) && server.state().members().contains(node);
    }

    private ModelReplica fileOf(Replica replica) {
        return network.node(replica.node().id()).replicas.get(replica.id());
    }

    private static Lifecycle.Stage stageOf(Volume volume) {
        return ((Lifecycle.Present) volume.lifecycle()).stage();
    }

    private static void require(boolean holds, String otherwise) {
        Violation.unless(holds, "P8", () -> otherwise);
    }
}
