package simulation;

import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.BackupBase;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.hash.ChunkDigest;
import dev.holdfast.projections.order.OpenOrderView;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A node's work on backup targets. Each method returns nothing while there is no answer yet. */
final class ModelWorkers {

    /** It goes on by itself, whatever becomes of its order. {@code content} starts as the base's. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Upload(Order.UploadBackup order, ModelTarget target, long[] content, Instant takenAt) {}

    private final World world;
    private final ModelServer server;
    private final Network network;
    private final Ledger ledger;
    private final ModelNode node;
    private final Map<OrderId, Upload> uploads = new LinkedHashMap<>();

    ModelWorkers(World world, Network network, Ledger ledger, ModelNode node) {
        this.world = world;
        this.server = network.server;
        this.network = network;
        this.ledger = ledger;
        this.node = node;
    }

    void kill() {
        uploads.clear();
    }

    /** An upload ends without an answer. If its order is still open, the agent starts it again. */
    void work() {
        for (OrderId id : List.copyOf(uploads.keySet())) {
            if (world.chance(0.2)) {
                Upload upload = uploads.remove(id);
                if (world.chance(0.7)) {
                    world.note(node.ref, "finishes unheard", upload.order(), finish(upload));
                }
            }
        }
    }

    Optional<Outcome> upload(OrderId id, Order.UploadBackup order) {
        Optional<Outcome> early =
                uploads.containsKey(id) ? Optional.empty() : on(id, order, target -> begin(id, order, target));
        return early.isEmpty() && uploads.containsKey(id) && world.chance(0.5)
                ? Optional.of(finish(uploads.remove(id)))
                : early;
    }

    Optional<Outcome> restore(OrderId id, Order.RestoreReplica order, ReplicaStamp stamp) {
        return reading(id, order, order.backup().id(), content -> {
            ModelReplica replica = new ModelReplica(stamp);
            replica.cached = content.clone();
            replica.flush();
            node.replicas.put(order.replicaId(), replica);
            ledger.filled(replica);
        });
    }

    /** Where the backup agrees with the one that is said to be held, the newest snapshot shows through. */
    Optional<Outcome> prepare(OrderId id, Order.PrepareRestore order, ModelReplica replica) {
        return reading(id, order, order.backup().id(), content -> {
            ModelTarget.Stored held = network.target(order.target()).listed.get(order.held());
            List<SnapshotId> snapshots = replica.stamp.snapshots();
            long[] below = replica.frozen.get(snapshots.get(snapshots.size() - 1));
            replica.prepared = IntStream.range(0, content.length)
                    .mapToLong(block ->
                            held != null && held.content()[block] == content[block] ? below[block] : content[block])
                    .toArray();
            replica.stamp = replica.stamp.preparedFor(order.operationId(), replica.stamp.freeLayer());
            if (Arrays.stream(content).anyMatch(value -> value == Ledger.ROT)) {
                ledger.sharesRot(order.volumeId());
            }
        });
    }

    Optional<Outcome> carryOut(OrderId id, Order.OfTarget job) {
        if (job instanceof Order.ReadBackup read) {
            return reading(id, read, read.backupId(), content -> {});
        }
        Order.CleanUpTarget order = (Order.CleanUpTarget) job;
        return on(id, order, target -> {
            order.delete().forEach(ledger.backups::deleting);
            return Optional.of(target.cleanUp(
                    order,
                    network.nodes.stream()
                            .flatMap(each -> each.workers.uploads.values().stream())
                            .flatMap(upload -> Stream.ofNullable(upload.order().base()))
                            .map(BackupBase::backupId)
                            .collect(Collectors.toSet())));
        });
    }

    private Optional<Outcome> begin(OrderId id, Order.UploadBackup order, ModelTarget target) {
        BackupId backup = order.backup().id();
        ModelTarget.Stored base =
                order.base() == null ? null : target.listed.get(order.base().backupId());
        Instant takenAt = Optional.ofNullable(
                        server.views.volumes.get(order.volumeId().value()))
                .flatMap(volume -> volume.layout().find(order.snapshotId()))
                .map(Snapshot::takenAt)
                .orElse(null);
        if (target.listed.containsKey(backup)) {
            return Optional.of(uploaded(target.listed.get(backup)));
        } else if (target.tombstones.contains(backup) || (order.base() != null && base == null)) {
            return Optional.of(Outcome.Failed.because(FailureCode.NO_BACKUP, "the backup or its base was deleted"));
        } else if (target.full) {
            return Optional.of(Outcome.Failed.because(FailureCode.TARGET_FAILED, "the target is full"));
        } else if (takenAt != null) {
            target.claims.add(backup);
            uploads.put(
                    id,
                    new Upload(
                            order,
                            target,
                            base == null
                                    ? new long[ModelReplica.BLOCKS]
                                    : base.content().clone(),
                            takenAt));
            if (world.chance(network.rotUnderUploads) && ledger.snapshotRots(order.volumeId())) {
                world.count("fault: snapshot rots under an upload");
                world.note("FAULT snapshot rots under an upload", order.replicaId());
                node.replicas.get(order.replicaId())
                                .frozen
                                .get(order.snapshotId())[world.random.nextInt(ModelReplica.BLOCKS)] =
                        Ledger.ROT;
            }
        }
        return Optional.empty();
    }

    private Outcome finish(Upload upload) {
        Order.UploadBackup order = upload.order();
        ModelTarget target = upload.target();
        Order.UploadBackup.Description about = order.backup();
        ModelReplica replica = node.replicas.get(order.replicaId());
        SnapshotId since = order.base() == null ? null : order.base().snapshotId();
        if (replica == null || !replica.has(order.snapshotId(), since)) {
            return Outcome.Failed.because(FailureCode.ERROR, "a layer is gone");
        }
        long[] blocks = replica.frozen.get(order.snapshotId());
        List<Integer> read = replica.writtenSince(since, order.snapshotId());
        ChunkDigest digest = new ChunkDigest();
        for (int block : read) {
            upload.content()[block] = blocks[block];
            if (since != null || blocks[block] != 0) {
                digest.addChanged(block, ModelScrubs.hashOf(blocks[block]));
            }
        }
        if (target.down || target.full) {
            return Outcome.Failed.because(FailureCode.TARGET_FAILED, "the target takes no writes");
        } else if (!digest.matches(order.digest().value())) {
            ledger.requireDiskFault("an upload differs from its check");
            return Outcome.Failed.because(FailureCode.DIFFERS, "what was read differs");
        } else if (target.claims.remove(about.id())) {
            ledger.backups.listed(order, upload.content(), read);
            world.count(since == null ? "backups listed in full" : "backups listed by difference");
            Backup backup = new Backup(
                    about.id(),
                    about.name(),
                    server.clusterId,
                    order.volumeId(),
                    about.volume(),
                    order.digest().sizeBytes(),
                    about.replicaCount(),
                    about.labels(),
                    about.schedule(),
                    Size.ZERO,
                    upload.takenAt());
            target.listed.put(about.id(), new ModelTarget.Stored(backup, upload.content()));
        }
        return target.listed.containsKey(about.id())
                ? uploaded(target.listed.get(about.id()))
                : Outcome.Failed.because(FailureCode.NO_BACKUP, "the backup was deleted");
    }

    private Optional<Outcome> reading(OrderId id, Order.WithTarget order, BackupId backup, Consumer<long[]> reader) {
        return on(id, order, target -> {
            if (!target.listed.containsKey(backup)) {
                return Optional.of(Outcome.Failed.because(FailureCode.NO_BACKUP, "the backup is not listed"));
            }
            reader.accept(target.listed.get(backup).content());
            return Optional.of(new Outcome.Done());
        });
    }

    /** The server gives a target's secrets only to the node of an open order. */
    private Optional<Outcome> on(OrderId id, Order.WithTarget order, Function<ModelTarget, Optional<Outcome>> work) {
        OpenOrderView open = server.views.orders.get(id);
        ModelTarget target = network.target(order.target());
        if (!node.canCall() || !server.up || open == null || !open.nodeId().equals(node.ref.id())) {
            return Optional.empty();
        }
        return target.down || server.targets.state(order.target()).setting() == null
                ? Optional.of(Outcome.Failed.because(FailureCode.TARGET_FAILED, "the target is out of reach"))
                : work.apply(target);
    }

    private static Outcome uploaded(ModelTarget.Stored stored) {
        return new Outcome.Uploaded(
                stored.backup().uploadedBytes(), stored.backup().takenAt());
    }
}
