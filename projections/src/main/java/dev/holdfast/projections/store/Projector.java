package dev.holdfast.projections.store;

import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.ClusterEvent.NodeRemovalRequested;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.ReplicaEvent.RemovalRequested;
import dev.holdfast.commands.event.SnapshotEvent;
import dev.holdfast.commands.event.TargetEvent;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.projections.index.Mentions;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.order.OpenOrderView;
import dev.holdfast.projections.store.Rows.AuditRow;
import dev.holdfast.projections.store.Rows.ClusterRow;
import dev.holdfast.projections.store.Rows.NodeRow;
import dev.holdfast.projections.store.Rows.OperationRow;
import dev.holdfast.projections.store.Rows.OrderRow;
import dev.holdfast.projections.store.Rows.VolumeRow;
import dev.holdfast.projections.volume.ReplicaView;
import dev.holdfast.projections.volume.VolumeView;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Folds each event into the rows that it changes, in the transaction that advances the processor's token. */
public final class Projector {
    private final RowSink rows;

    Projector(RowSink rows) {
        this.rows = rows;
    }

    /** Everything that users read. */
    public void projectViews(Logged logged) {
        AggregateType type = logged.aggregateType();
        if (type == AggregateType.VOLUME) {
            projectVolume(logged);
        } else if (type == AggregateType.NODE) {
            NodeView node = NodeView.fold(
                    rows.find(NodeRow.class, logged.aggregateId(), NodeView.class)
                            .orElse(null),
                    logged);
            rows.save(
                    NodeRow.class,
                    NodeRow::new,
                    logged.aggregateId(),
                    node,
                    // A removed node gives up its name, which leaves it out of every list.
                    row -> row.name =
                            node.standing().retired() ? "" : node.node().name().value());
        } else if (type == AggregateType.BACKUP_TARGET) {
            TargetView target = TargetView.fold(
                    rows.find(Rows.TargetRow.class, logged.aggregateId(), TargetView.class)
                            .orElse(null),
                    logged);
            rows.save(Rows.TargetRow.class, Rows.TargetRow::new, logged.aggregateId(), target, row -> {});
        } else if (type == AggregateType.CLUSTER) {
            ClusterSummary cluster = ClusterSummary.fold(
                    rows.find(ClusterRow.class, logged.aggregateId(), ClusterSummary.class)
                            .orElse(null),
                    logged);
            rows.save(ClusterRow.class, ClusterRow::new, logged.aggregateId(), cluster, row -> {});
        }
        OperationId operation = logged.recorded().origin().operationId();
        if (operation != null && OperationView.follows(logged)) {
            projectOperation(operation, logged);
        }
        AuditRow audit = new AuditRow();
        audit.position = logged.position();
        audit.volume = Mentions.volume(logged).orElse(null);
        audit.operation = operation == null ? null : operation.value();
        audit.nodes = Mentions.nodes(logged).toArray(String[]::new);
        audit.actor = logged.recorded().origin().actor().value();
        audit.initiator = logged.recorded().origin().initiatedBy().value();
        audit.type = TypeNames.named(logged.event().getClass()).value();
        audit.time = logged.time();
        rows.insert(audit);
    }

    /** What agents read. It has a processor of its own, so that replaying the views holds up no order and sends none again. */
    public void projectOrders(Logged logged) {
        if (logged.event() instanceof OrderEvent event) {
            OpenOrderView open = OpenOrderView.fold(logged);
            if (open == null) {
                rows.remove(OrderRow.class, event.orderId().value());
            } else {
                rows.save(OrderRow.class, OrderRow::new, open.id().value(), open, row -> {
                    row.node = open.nodeId().value();
                    row.position = open.position();
                });
            }
        }
    }

    private void projectVolume(Logged logged) {
        VolumeView before = rows.find(VolumeRow.class, logged.aggregateId(), VolumeView.class)
                .orElse(null);
        VolumeView volume = VolumeView.fold(before, logged);
        if (volume == null || volume.equals(before)) {
            return;
        }
        rows.save(VolumeRow.class, VolumeRow::new, logged.aggregateId(), volume, row -> {
            row.name = volume.name().value();
            row.position = before == null ? logged.position() : row.position;
            row.live = volume.exists();
            row.state = TypeNames.spell(volume.state());
            row.health = TypeNames.spell(volume.health());
            row.bytes = volume.spec().size().bytes();
            row.attached = volume.attachment() == null
                    ? null
                    : volume.attachment().node().id().value();
            row.words = VolumeSearch.textOf(volume);
            row.attention = volume.needsAttention();
            row.chores = volume.hasChores();
            row.backups = volume.exists() && !volume.targetsInUse().isEmpty();
            row.nodes = nodesOf(volume.replicas().stream());
            row.synced = nodesOf(volume.replicas().stream().filter(replica -> replica.state() == ReplicaState.IN_SYNC));
        });
    }

    private static String nodesOf(Stream<ReplicaView> replicas) {
        return replicas.map(replica -> replica.placement().node().id().value()).collect(Collectors.joining(" "));
    }

    private void projectOperation(OperationId id, Logged logged) {
        OperationView before =
                rows.find(OperationRow.class, id.value(), OperationView.class).orElse(null);
        if (before == null && !(logged.event() instanceof OperationStarted)) {
            return; // Views in memory forget an operation that has ended.
        }
        OperationView operation = OperationView.fold(before, logged);
        rows.save(OperationRow.class, OperationRow::new, id.value(), operation, row -> {
            row.position = operation.header().position();
            row.state = TypeNames.spell(operation.state());
            row.target = operation.header().target();
            row.volume = Mentions.volume(logged).orElse(null);
            if (logged.event() instanceof RemovalRequested removal) {
                row.removes = removal.replicaId().value();
            } else if (logged.event() instanceof SnapshotEvent.SnapshotDeleted deleted) {
                row.removes = logged.aggregateId() + "@" + deleted.name();
            } else if (logged.event() instanceof TargetEvent.BackupDeleted deleted) {
                row.removes = Rows.OperationRow.keyOf(deleted.backup().volumeId(), deleted.name());
            } else if (logged.event() instanceof NodeRemovalRequested removal) {
                row.removes = Rows.OperationRow.keyOf(removal.node().name());
            }
        });
    }
}
