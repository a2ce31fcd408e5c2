package dev.holdfast.projections.store;

import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.projections.ViewQueries;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.membership.UnreachableNodes;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.order.OpenOrderView;
import dev.holdfast.projections.store.Rows.OperationRow;
import dev.holdfast.projections.volume.VolumeHealth;
import dev.holdfast.projections.volume.VolumeSummaries;
import dev.holdfast.projections.volume.VolumeView;
import jakarta.persistence.EntityManagerFactory;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Every query on the views. Each sees what is committed when it is made. */
public final class Views implements ViewQueries {
    private static final int ALL = Integer.MAX_VALUE;

    private final RowStore rows;

    public Views(EntityManagerFactory sessions, Documents documents) {
        this.rows = new RowStore(sessions, documents);
    }

    /** The position of the last event that the views hold. */
    public long position() {
        return rows.select(Long.class, 1, "select coalesce(max(position), 0) from AuditRow")
                .get(0);
    }

    @Override
    public Optional<ClusterSummary> cluster() {
        return first(rows.list(
                ClusterSummary.class,
                ALL,
                "select document from ClusterRow where id = ?1",
                ClusterCommand.AGGREGATE_ID));
    }

    @Override
    public Optional<VolumeView> lastVolume(VolumeName name) {
        return first(rows.list(
                VolumeView.class,
                1,
                "select document from VolumeRow where name = ?1 order by position desc",
                name.value()));
    }

    /** Even if it has been deleted. */
    public Optional<VolumeView> volume(VolumeId id) {
        return first(rows.list(VolumeView.class, ALL, "select document from VolumeRow where id = ?1", id.value()));
    }

    /** Even those that have been deleted, in no order. */
    public List<VolumeView> volumes(Collection<VolumeId> ids) {
        return rows.among(
                VolumeView.class,
                ViewTable.of(Rows.VolumeRow.class),
                "id = any(?1)",
                ids.stream().map(VolumeId::value).toArray(String[]::new));
    }

    @Override
    public List<VolumeView> volumes() {
        return volumes("", ALL);
    }

    /** By name. */
    public List<VolumeView> volumes(String after, int limit) {
        return rows.list(
                VolumeView.class,
                limit,
                "select document from VolumeRow where live = true and name > ?1 order by name",
                after);
    }

    /** By name. */
    public List<VolumeHealth> volumes(VolumeSearch search, String after, int limit) {
        UnreachableNodes unreachable = unreachableNodes();
        Conditions all = search.conditions(unreachable).and("name > ?", after);
        return rows
                .matching(
                        VolumeView.class,
                        ViewTable.of(Rows.VolumeRow.class),
                        limit,
                        all.where() + " order by name",
                        all.values())
                .stream()
                .map(volume -> new VolumeHealth(volume, unreachable))
                .toList();
    }

    public List<VolumeSearch.Tally> tally(VolumeSearch search) {
        UnreachableNodes unreachable = unreachableNodes();
        Conditions all = search.conditions(unreachable);
        String query =
                "select " + VolumeSearch.healthIn(unreachable) + ", state, count(*), cast(sum(bytes) as bigint) from "
                        + ViewTable.of(Rows.VolumeRow.class).name() + all.where() + " group by 1, 2";
        return rows.sql(ALL, query, all.values()).stream()
                .map(Object[].class::cast)
                .map(row -> new VolumeSearch.Tally((String) row[0], (String) row[1], (Long) row[2], (Long) row[3]))
                .toList();
    }

    /** It reads only the volume's own nodes. */
    public VolumeHealth healthOf(VolumeView volume) {
        String[] ids = Stream.concat(
                        volume.nodesInUse().stream(),
                        volume.replicas().stream()
                                .map(replica -> replica.placement().node()))
                .map(node -> node.id().value())
                .toArray(String[]::new);
        return new VolumeHealth(
                volume,
                UnreachableNodes.among(rows.among(
                        NodeView.class, ViewTable.of(Rows.NodeRow.class), "id = any(?1) and name <> ''", ids)));
    }

    /** By name. */
    public List<VolumeInfo> summaries(List<VolumeId> ids) {
        UnreachableNodes unreachable = unreachableNodes();
        return volumes(ids).stream()
                .map(volume -> VolumeSummaries.of(new VolumeHealth(volume, unreachable)))
                .sorted(Comparator.comparing(volume -> volume.name().value()))
                .toList();
    }

    public UnreachableNodes unreachableNodes() {
        return UnreachableNodes.among(nodes());
    }

    /** Those with any replica or their attachment on one of the nodes, in no order. */
    public List<VolumeView> volumesTouching(Collection<NodeId> nodes) {
        return rows.among(
                VolumeView.class,
                ViewTable.of(Rows.VolumeRow.class),
                "live and (string_to_array(nodes, ' ') && cast(?1 as text[]) or attached = any(?1))",
                nodes.stream().map(NodeId::value).toArray(String[]::new));
    }

    public List<VolumeView> volumesNeedingAttention() {
        return rows.list(
                VolumeView.class, ALL, "select document from VolumeRow where attention = true order by position");
    }

    public List<VolumeView> volumesWithChores() {
        return rows.list(VolumeView.class, ALL, "select document from VolumeRow where chores = true order by position");
    }

    /** With {@code orLive}, also those of every other volume that exists. */
    public List<VolumeId> idsOfVolumesWithChores(boolean orLive) {
        String query = "select id from VolumeRow where chores = true" + (orLive ? " or live = true" : "");
        return rows.select(String.class, ALL, query).stream().map(VolumeId::new).toList();
    }

    @Override
    public List<VolumeView> volumesUsingTargets() {
        return rows.list(
                VolumeView.class, ALL, "select document from VolumeRow where backups = true order by position");
    }

    @Override
    public List<TargetView> targets() {
        return rows.list(TargetView.class, ALL, "select document from TargetRow").stream()
                .filter(TargetView::exists)
                .sorted(Comparator.comparing(target -> target.name().value()))
                .toList();
    }

    public Optional<OperationView> lastDeletionOf(VolumeId volume, BackupName backup) {
        return lastRemoval(OperationRow.keyOf(volume, backup));
    }

    public List<VolumeView> volumesOn(NodeId node) {
        return rows.list(
                VolumeView.class,
                ALL,
                "select document from VolumeRow where live = true and nodes like ?1 order by position",
                "%" + node + "%");
    }

    /** In one pass over the volumes, however many nodes there are. */
    public List<VolumeView> volumesOnAny(Collection<NodeId> nodes) {
        return rows.among(
                VolumeView.class,
                ViewTable.of(Rows.VolumeRow.class),
                "live and string_to_array(nodes, ' ') && cast(?1 as text[]) order by position",
                nodes.stream().map(NodeId::value).toArray(String[]::new));
    }

    @Override
    public Optional<NodeView> node(NodeId id) {
        return first(rows.list(NodeView.class, ALL, "select document from NodeRow where id = ?1", id.value()));
    }

    @Override
    public Optional<NodeView> node(NodeName name) {
        return first(rows.list(NodeView.class, 1, "select document from NodeRow where name = ?1", name.value()));
    }

    /** By name. */
    public List<NodeView> nodes(String after, int limit) {
        return rows.list(NodeView.class, limit, "select document from NodeRow where name > ?1 order by name", after);
    }

    @Override
    public List<NodeView> nodes() {
        return nodes("", ALL);
    }

    @Override
    public Optional<OperationView> operation(OperationId id) {
        return first(
                rows.list(OperationView.class, ALL, "select document from OperationRow where id = ?1", id.value()));
    }

    @Override
    public Optional<OperationView> lastRemovalOf(ReplicaId replica) {
        return lastRemoval(replica.value());
    }

    @Override
    public Optional<OperationView> lastDeletionOf(VolumeId volume, SnapshotName snapshot) {
        return lastRemoval(volume + "@" + snapshot);
    }

    @Override
    public Optional<OperationView> lastRemovalOf(NodeName node) {
        return lastRemoval(OperationRow.keyOf(node));
    }

    private Optional<OperationView> lastRemoval(String key) {
        return first(rows.list(
                OperationView.class,
                1,
                "select document from OperationRow where removes = ?1 order by position desc",
                key));
    }

    /** Those that come after a position in the order asked for, or from its start if that is 0. */
    public List<OperationView> operations(OperationSearch search, boolean newestFirst, long after, int limit) {
        Conditions all = search.conditions();
        if (after > 0) {
            all.and(newestFirst ? "position < ?" : "position > ?", after);
        }
        return rows.list(
                OperationView.class,
                limit,
                "select document from OperationRow" + all.where() + " order by position" + (newestFirst ? " desc" : ""),
                all.values());
    }

    public long runningOperations() {
        return rows.select(Long.class, 1, "select count(*) from OperationRow where state = 'running'")
                .get(0);
    }

    /** Oldest first. */
    public List<OpenOrderView> openOrders(NodeId node) {
        return rows.list(
                OpenOrderView.class,
                ALL,
                "select document from OrderRow where node = ?1 order by position",
                node.value());
    }

    @Override
    public List<OpenOrderView> openOrders(List<NodeId> nodes) {
        return nodes.isEmpty()
                ? List.of()
                : rows.list(
                        OpenOrderView.class,
                        ALL,
                        "select document from OrderRow where node in ?1 order by position",
                        nodes.stream().map(NodeId::value).toList());
    }

    @Override
    public long lastCreate() {
        return rows.select(Long.class, 1, "select coalesce(max(position), 0) from VolumeRow")
                .get(0);
    }

    private static <T> Optional<T> first(List<T> found) {
        return found.stream().findFirst();
    }
}
