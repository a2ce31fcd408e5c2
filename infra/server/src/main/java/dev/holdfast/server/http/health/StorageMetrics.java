package dev.holdfast.server.http.health;

import dev.holdfast.api.http.Summary;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.value.Size;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.projections.store.VolumeSearch;
import dev.holdfast.projections.volume.ScheduleConditions;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.membership.RingDrift;
import dev.holdfast.sagas.schedule.BackupAge;
import dev.holdfast.sagas.schedule.Timetable;
import dev.holdfast.sagas.view.Votes;
import dev.holdfast.server.http.volume.SummaryResource;
import dev.holdfast.server.runtime.backup.BackupCatalog;
import dev.holdfast.server.runtime.cluster.ClusterSnapshotReader;
import dev.holdfast.server.runtime.node.Inventories;
import dev.holdfast.server.runtime.node.NodeDifferences;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** The metrics of volumes, nodes and the ring. They name no volume, so their number does not grow with the volumes'. */
@Singleton
record StorageMetrics(
        ViewReader views,
        ClusterSnapshotReader snapshots,
        Inventories inventories,
        NodeDifferences differences,
        BackupCatalog catalog) {

    /** It does not wait for the views, since it has to answer most of all while they are stalled. */
    void addTo(PrometheusText out) {
        volumes(out);
        nodes(out, views.peek(Views::nodes));
        views.peek(now -> now.cluster().map(unused -> snapshots.withoutVolumes(now)))
                .ifPresent(snapshot -> cluster(out, snapshot));
    }

    private void volumes(PrometheusText out) {
        Summary counts = views.peek(now -> SummaryResource.summarise(now, VolumeSearch.ALL, 0));
        out.gauge("volumes", "Volumes, by health.").addAll("health", counts.byHealth(), count -> count);
        out.gauge("volumes_in_state", "Volumes, by state.").addAll("state", counts.byState(), count -> count);
        out.gauge("volumes_size_bytes", "The sizes of all volumes, each counted once.")
                .add(counts.sizeBytes());
        out.gauge("volumes_in_dispute", "Volumes with damage for which nothing shows the right copy.")
                .add(views.peek(Views::volumesNeedingAttention).stream()
                        .filter(volume -> !volume.scrubs().disputed().isEmpty())
                        .count());
        List<VolumeView> scheduled = views.peek(Views::volumesWithChores);
        Timetable timetable = new Timetable(Instant.now());
        out.gauge(
                        "schedules_refused",
                        "Schedules that cannot run on a volume, or whose last run there was refused or failed.")
                .add(scheduled.stream()
                        .mapToLong(volume -> ScheduleConditions.of(volume).size())
                        .sum());
        Set<BackupId> damaged = catalog.damaged(views.peek(Views::targets));
        out.gauge("backups_damaged", "Listed backups that were found to need a missing or altered object.")
                .add(damaged.size());
        out.gauge("backups_overdue", "Volumes that lack a backup that a schedule should clearly have taken.")
                .add(scheduled.stream()
                        .filter(volume -> BackupAge.of(volume, timetable, damaged).stream()
                                .anyMatch(BackupAge::overdue))
                        .count());
    }

    private void nodes(PrometheusText out, List<NodeView> nodes) {
        Map<String, NodeView> named = new TreeMap<>();
        nodes.forEach(node -> named.put(node.node().name().value(), node));
        out.gauge("node_reachable", "1 while its agent is heard.")
                .addAll("node", named, node -> node.reachable() ? 1 : 0);
        out.gauge("node_capacity_bytes", "The space that it offers to replicas.")
                .addAll(
                        "node",
                        named,
                        node -> node.description().disks().stream()
                                .mapToLong(disk -> disk.capacityBytes().bytes())
                                .sum());
        out.gauge("node_reserved_bytes", "The space that is promised to replicas.")
                .addAll("node", named, node -> node.reservedInAll().bytes());
        PrometheusText.Family capacity =
                out.gauge("disk_capacity_bytes", "The space that the disk offers to replicas.");
        named.forEach((name, node) -> node.description()
                .disks()
                .forEach(disk -> capacity.add(
                        disk.capacityBytes().bytes(),
                        "node",
                        name,
                        "disk",
                        disk.id().value())));
        PrometheusText.Family reserved =
                out.gauge("disk_reserved_bytes", "The space on it that is promised to replicas and their snapshots.");
        named.forEach((name, node) -> node.description()
                .disks()
                .forEach(disk -> reserved.add(
                        node.reservedOn(disk.id()).bytes(),
                        "node",
                        name,
                        "disk",
                        disk.id().value())));
        out.gauge("node_rebuilds", "The rebuilds that copy to it.").addAll("node", named, NodeView::rebuilds);
        out.gauge("node_differences", "Things that it holds and the record lacks, or the other way round.")
                .addAll("node", named, node -> differences.of(node).size());
        out.gauge("node_duplicate_agent", "1 for 15 minutes after a second agent with its identity was refused.")
                .addAll("node", named, node -> Math.min(1, count(node, "duplicate-agent")));
        out.gauge("node_failing_orders", "The orders that its agent keeps trying.")
                .addAll("node", named, node -> count(node, "failing-order"));
        out.gauge("node_read_only_disks", "Its disks that take no writes.")
                .addAll("node", named, node -> count(node, "read-only-disk"));
        disks(
                out.gauge("disk_size_bytes", "The size of the disk's file system."),
                nodes,
                Inventory.DiskUsage::totalBytes);
        disks(out.gauge("disk_free_bytes", "The free space on it."), nodes, Inventory.DiskUsage::freeBytes);
    }

    private long count(NodeView node, String kind) {
        return differences.of(node).stream()
                .filter(difference -> difference.kind().equals(kind))
                .count();
    }

    private void disks(PrometheusText.Family family, List<NodeView> nodes, Function<Inventory.DiskUsage, Size> value) {
        nodes.stream()
                .filter(NodeView::reachable)
                .forEach(node -> node.description()
                        .disks()
                        .forEach(disk -> inventories
                                .usageOf(node.node().id(), disk.id())
                                .ifPresent(usage -> family.add(
                                        value.apply(usage).bytes(),
                                        "node",
                                        node.node().name().value(),
                                        "disk",
                                        disk.id().value()))));
    }

    private static void cluster(PrometheusText out, ClusterSnapshot snapshot) {
        Votes votes = Votes.in(snapshot);
        out.gauge("over_provision_ratio", "How many times its capacity a node may promise.")
                .add(snapshot.view().settings().overProvisionPercent() / 100.0);
        out.gauge("ring_enabled", "1 if Holdfast keeps a corosync ring.")
                .add(snapshot.state().ring() != null);
        out.gauge("quorum_expected_votes", "The votes that the cluster expects.")
                .add(votes.quorum().votes());
        out.gauge("quorum_margin", "How many more voters may fail. It is -1 without a quorum.")
                .add(votes.margin().orElse(-1));
        out.gauge("ring_drift", "The ways in which the running ring differs from the record.")
                .add(RingDrift.in(snapshot).size());
    }
}
