package dev.holdfast.agent.zfs;

import dev.holdfast.agent.fence.DatasetRecord;
import dev.holdfast.agent.order.Admission;
import dev.holdfast.agent.order.CopyTracker;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.order.Step;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Disk;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.recovery.ReplicaFiles;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The node's second kind of disk, as the rest of the agent sees it. A node without pools runs no ZFS command. */
public final class LocalStorage {
    private final DatasetRecords records;
    private final Pools pools;
    private final MountPoints mounts;
    private final Map<ReplicaId, Optional<Inventory.SnapshotUsage>> snapshotUsage = new ConcurrentHashMap<>();
    private volatile List<Finding> findings = List.of();

    public LocalStorage(PoolSetup setup, List<PoolOption> named) throws IOException {
        records = new DatasetRecords(setup.data());

        pools = new Pools(setup.cluster(), setup.open(named, records.all()));
        mounts = new MountPoints(setup.data().root().resolve("mounts"), pools);
        pools.look();
    }

    /** A handler that takes the orders of local volumes, and leaves the rest to the handlers that it is put before. */
    public UnaryOperator<Step.Handler> router(Admission admission, CopyTracker copies) {
        DatasetOrders local = new DatasetOrders(admission, records, pools, mounts, copies);
        return others -> delivery -> (isLocal(delivery.order()) ? local : others).begin(delivery);
    }

    /** Keeps the record, unless there is one of that volume. */
    public void restore(DatasetRecord record) throws IOException {
        if (records.of(record.volumeId()).isEmpty()) {
            records.keep(record);
        }
    }

    public void forget(VolumeId volume) throws IOException {
        records.forget(volume);
    }

    /** The pools that were there at the last inventory. */
    public List<Disk> describe() {
        return pools.describe();
    }

    /** The rest of the node's inventory, with what is in the pools. */
    public Inventory addTo(Inventory rest) {
        Pools.Contents contents = pools.look();
        List<Inventory.HeldReplica> held = contents.held().stream()
                .map(each -> new Inventory.HeldReplica(
                        each.stamp().volume(),
                        each.stamp().replica(),
                        each.pool().placeOf(each.stamp().volume())))
                .toList();
        List<Inventory.ReplicaUsage> usage = contents.held().stream()
                .map(each -> new Inventory.ReplicaUsage(
                        each.stamp().replica(), each.used(), snapshotsOf(each).orElse(null)))
                .toList();
        snapshotUsage
                .keySet()
                .retainAll(usage.stream().map(Inventory.ReplicaUsage::replicaId).collect(Collectors.toSet()));
        return new Inventory(
                both(rest.disks(), contents.usage()),
                both(rest.replicas(), both(held, contents.drafts())),
                both(rest.attachments(), records.all().isEmpty() ? List.of() : mounts.held()),
                both(rest.strangers(), contents.strangers()),
                both(rest.usage(), usage));
    }

    /** For a recovery. */
    public Map<VolumeId, ReplicaFiles> holdings() {
        return pools.look().held().stream()
                .collect(Collectors.toMap(
                        each -> each.stamp().volume(),
                        each -> new ReplicaFiles(
                                each.stamp().replica(),
                                each.pool().id(),
                                records.of(each.stamp().volume())
                                        .map(record -> record.shape().sizeBytes())
                                        .orElse(each.quota()),
                                null),
                        (first, second) -> first));
    }

    /** Looks for attachments whose mount has gone, as after a restart of the machine. It waits if a pool hangs. */
    public void watch() {
        findings = records.all().stream()
                .<Finding>flatMap(record -> Stream.ofNullable(record.use())
                        .filter(use -> !mounts.isServed(record.volumeId(), use.attachmentId()))
                        .map(use -> new Finding.FrontendLost(record.volumeId(), use.attachmentId(), use.epoch())))
                .toList();
    }

    /** The others, and those of the last {@link #watch}. */
    public List<Finding> addTo(List<Finding> others) {
        return both(others, findings);
    }

    /** It takes a command for each dataset, so it is measured once. The answers to later orders have the later figures. */
    private Optional<Inventory.SnapshotUsage> snapshotsOf(Pools.Held held) {
        Optional<Inventory.SnapshotUsage> known = snapshotUsage.get(held.stamp().replica());
        if (known != null) {
            return known;
        }
        try {
            Outcome.Layered found = new VolumeDataset(held.pool(), held.stamp()).describe();
            Optional<Inventory.SnapshotUsage> usage = Optional.ofNullable(found.usage())
                    .filter(unused -> !found.layers().isEmpty())
                    .map(figures -> new Inventory.SnapshotUsage(
                            found.layers().stream()
                                    .map(Outcome.Layer::snapshotId)
                                    .toList(),
                            figures.snapshotBytes()));
            snapshotUsage.put(held.stamp().replica(), usage);
            return usage;
        } catch (IOException | OrderFailedException e) {
            return Optional.empty(); // It is being deleted, or the next inventory tries again.
        }
    }

    private boolean isLocal(Order order) {
        return records.of(order.volumeId()).isPresent()
                || (order instanceof Order.Making make && pools.has(make.diskId()));
    }

    private static <T> List<T> both(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
