package dev.holdfast.projections.store;

import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.NodeName;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Table;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The tables of the views. */
final class Rows {
    private Rows() {}

    @Entity(name = "VolumeRow")
    @Table(name = "view_volumes")
    static class VolumeRow extends DocumentRow {
        String name = "";
        long position;
        boolean live;
        boolean attention;
        boolean chores;

        /** Whether it is being backed up or restored, or is a standby. */
        boolean backups;

        /** The IDs of the nodes that hold its replicas, separated by spaces. */
        @Column(columnDefinition = "text")
        String nodes = "";

        /** Likewise, those of its in-sync replicas. */
        @Column(columnDefinition = "text")
        String synced = "";

        String state = "";
        String health = "";
        long bytes;

        /** The ID of the node that it is attached to. */
        @Nullable
        String attached;

        @Column(columnDefinition = "text")
        String words = "";
    }

    @Entity(name = "NodeRow")
    @Table(name = "view_nodes")
    static class NodeRow extends DocumentRow {
        String name = "";
    }

    @Entity(name = "TargetRow")
    @Table(name = "view_targets")
    static class TargetRow extends DocumentRow {}

    @Entity(name = "ClusterRow")
    @Table(name = "view_cluster")
    static class ClusterRow extends DocumentRow {}

    @Entity(name = "OperationRow")
    @Table(name = "view_operations")
    static class OperationRow extends DocumentRow {
        long position;

        @Nullable
        String volume;

        /** A replica's ID, a volume's ID with {@code @} and a snapshot's name, or the key of a node or a backup. */
        @Nullable
        String removes;

        String state = "";
        String target = "";

        static String keyOf(VolumeId volume, BackupName backup) {
            return "backup:" + volume + "@" + backup;
        }

        static String keyOf(NodeName node) {
            return "node:" + node;
        }
    }

    @Entity(name = "OrderRow")
    @Table(name = "view_orders")
    static class OrderRow extends DocumentRow {
        String node = "";
        long position;
    }

    /** The audit trail's index. The events themselves are read from the log, so there is one copy of each. */
    @Entity(name = "AuditRow")
    @Table(name = "view_audit")
    static class AuditRow {
        @jakarta.persistence.Id
        long position;

        @Nullable
        String volume;

        @Nullable
        String operation;

        String[] nodes = {};
        String actor = "";
        String initiator = "";
        String type = "";
        Instant time = Instant.EPOCH;
    }
}
