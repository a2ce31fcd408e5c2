package simulation;

import dev.holdfast.agent.fence.Fence;
import dev.holdfast.agent.fence.FenceVerdict;
import dev.holdfast.agent.fence.Observed;
import dev.holdfast.agent.fence.VolumeRecord;
import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Disk;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.order.Drops;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Order.CreateReplica;
import dev.holdfast.commands.order.Order.DeleteReplica;
import dev.holdfast.commands.order.Order.ExportReplica;
import dev.holdfast.commands.order.Order.StartEngine;
import dev.holdfast.commands.order.Order.StopAttachment;
import dev.holdfast.commands.order.Order.WithdrawExport;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.order.ReplicaReport;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.Text;
import dev.holdfast.engine.state.StateRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A node: the production fence, in front of modelled disks and processes. */
final class ModelNode {
    final NodeRef ref;
    final Disk disk;
    final Map<ReplicaId, ModelReplica> replicas = new LinkedHashMap<>();
    final Map<AttachmentId, ModelAttachment> attachments = new LinkedHashMap<>();
    /** Replicas that have gone missing, and will turn up again. */
    final List<ModelReplica> unmounted = new ArrayList<>();

    final ModelHost host;
    final ModelWorkers workers;
    Tag zone;
    boolean powered = true;
    /** It never comes back. */
    boolean lost;

    boolean agentUp = true;
    boolean cutFromServer;
    boolean cutFromNodes;

    private final World world;
    private final Network network;
    private final Ledger ledger;
    private final Fence fence;
    private final Map<VolumeId, VolumeRecord> records = new HashMap<>();

    /** Kept apart from the fence's own record, to judge it by. */
    private final Map<VolumeId, Epoch> highestAccepted = new HashMap<>();

    private final Set<Text> ended = new HashSet<>();

    ModelNode(World world, Network network, Ledger ledger, ClusterId cluster, String name, Size capacity) {
        this.world = world;
        this.network = network;
        this.ledger = ledger;
        this.ref = new NodeRef(NodeId.next(world.ids), new NodeName(name));
        this.host = new ModelHost(world, this);
        this.workers = new ModelWorkers(world, network, ledger, this);
        this.disk = new Disk(DiskId.next(world.ids), capacity);
        this.fence = new Fence(cluster, ref.id(), Set.of(disk.id()));
    }

    boolean canCall() {
        return powered && agentUp && !cutFromServer;
    }

    /** Empty if there is no answer yet. With {@code crash}, the agent dies between noting the order and acting on it. */
    Optional<Outcome> deliver(AgentProtocol.Delivery delivery, boolean crash) {
        Order order = delivery.order();
        FenceVerdict decision =
                fence.decide(delivery, records.getOrDefault(order.volumeId(), VolumeRecord.EMPTY), observe(order));
        if (decision instanceof FenceVerdict.Refuse refusal) {
            world.count("orders refused by a node");
            world.note(ref, "refuses", order, refusal.failure());
            return Optional.of(refusal.failure());
        }
        Epoch highest = highestAccepted.getOrDefault(order.volumeId(), Epoch.FIRST);
        Violation.unless(delivery.nodeId().equals(ref.id()), "P3", () -> ref + " accepted another node's " + order);
        Violation.unless(
                order instanceof Order.ByIdentity
                        || order instanceof Order.UploadBackup
                        || !order.epoch().isBefore(highest),
                "P3",
                () -> ref + " accepted " + order + " after epoch " + highest);
        highestAccepted.put(order.volumeId(), highest.isBefore(order.epoch()) ? order.epoch() : highest);
        if (decision instanceof FenceVerdict.Proceed && order instanceof StartEngine start && holds(start)) {
            records.computeIfPresent(order.volumeId(), (volume, record) -> record.raisedTo(order.epoch()));
            return Optional.empty();
        }
        records.put(order.volumeId(), ((FenceVerdict.Accepted) decision).next());
        if (crash) {
            world.note(ref, "agent dies after noting", order);
            loseAgent();
            return Optional.empty();
        }
        Optional<Outcome> outcome = decision instanceof FenceVerdict.Proceed proceed
                ? act(delivery.id(), order, proceed)
                : Optional.of(answerAgain(order));
        world.note(ref, "does", order, outcome);
        return outcome;
    }

    /** Whether the order would find its replica dirty and not open. */
    boolean isUnflushed(Order order) {
        ModelReplica replica = replicas.get(Subjects.replicaOf(order));
        return (order instanceof ExportReplica || order instanceof WithdrawExport)
                && replica != null
                && replica.stamp.dirtyFor() != null
                && !replica.open;
    }

    /** What the agent says of the replica with its answer. */
    ReplicaReport report(Order order, boolean unflushed) {
        ModelReplica replica = replicas.get(Subjects.replicaOf(order));
        if (replica == null || !(order instanceof ExportReplica || order instanceof WithdrawExport)) {
            return null;
        }
        boolean fenced = replica.exportEpoch == null || !replica.exportEpoch.isBefore(order.epoch());
        return new ReplicaReport(0, unflushed)
                .with(replica.stateRecord()
                        .filter(record -> fenced && keepsRecords())
                        .map(record -> new Drops(record.version().epoch(), record.drops()))
                        .orElse(null));
    }

    boolean keepsRecords() {
        return !network.startsWithoutRecords || !host.version.equals(ModelHost.FIRST);
    }

    Endpoint endpointOf(ReplicaId replica) {
        Endpoint endpoint = new Endpoint(replica, ref.name().value(), 0);
        return keepsRecords() ? endpoint.withStateRecord() : endpoint;
    }

    void loseReplicaServer() {
        replicas.values().forEach(replica -> replica.loseServer(world));
    }

    void loseAgent() {
        agentUp = false;
        workers.kill();
        host.agentEnded();
    }

    /** The volumes with a replica or an engine that another release runs. */
    List<NodeOutcome.Behind> behind() {
        return Stream.concat(
                        oldReplicas().map(replica -> replica.stamp.volumeId()),
                        attachments.values().stream()
                                .filter(attachment ->
                                        attachment.engine != null && !attachment.engine.version.equals(host.version))
                                .map(attachment -> attachment.volume))
                .distinct()
                .map(volume ->
                        new NodeOutcome.Behind(volume, records.get(volume).epoch()))
                .toList();
    }

    void closeOldReplicas() {
        oldReplicas().toList().forEach(this::withdraw);
    }

    private Stream<ModelReplica> oldReplicas() {
        return replicas.values().stream().filter(replica -> replica.open && !replica.openedBy.equals(host.version));
    }

    void losePower() {
        powered = false;
        workers.kill();
        host.agentEnded();
        host.running = null;
        loseReplicaServer();
        attachments.values().forEach(attachment -> {
            attachment.loseEngine();
            attachment.frontendAlive = false;
        });
    }

    Inventory inventory() {
        return new Inventory(
                List.of(),
                replicas.values().stream()
                        .map(replica ->
                                new Inventory.HeldReplica(replica.stamp.volumeId(), replica.stamp.replicaId(), "disk"))
                        .toList(),
                attachments.values().stream()
                        .map(attachment -> new Inventory.HeldAttachment(attachment.volume, attachment.id))
                        .toList(),
                List.of());
    }

    private Observed observe(Order order) {
        ModelReplica replica = replicas.get(Subjects.replicaOf(order));
        ModelAttachment attachment = attachments.get(Subjects.attachmentOf(order));
        if (replica != null) {
            return Observed.replica(replica.stamp, replica.open, replica.exportEpoch);
        }
        return attachment == null
                ? Observed.NOTHING
                : Observed.attachment(
                        attachment.engine == null ? null : attachment.engine.epoch,
                        attachment.hasFrontend && !attachment.frontendAlive);
    }

    private Outcome answerAgain(Order order) {
        if (order instanceof ExportReplica export) {
            return new Outcome.Exported(endpointOf(export.replicaId()));
        } else if (order instanceof StartEngine start) {
            return new Outcome.Started(
                    start.frontend() ? "nbd://" + start.attachmentId() : null,
                    attachments.get(start.attachmentId()).damage(),
                    null);
        } else if (order instanceof StopAttachment stop) {
            return records.get(order.volumeId()).answerTo(stop.attachmentId()).orElseThrow();
        }
        return new Outcome.Done();
    }

    private Optional<Outcome> act(OrderId id, Order order, FenceVerdict.Proceed proceed) {
        ModelReplica replica = replicas.get(Subjects.replicaOf(order));
        ModelLayers layers = new ModelLayers(this, network);
        if (order instanceof Order.OnLayers change) {
            Outcome outcome = layers.change(change, replica);
            return order instanceof Order.PrepareRestore restore && outcome instanceof Outcome.Done
                    ? workers.prepare(id, restore, replica)
                    : Optional.of(outcome);
        } else if (order instanceof Order.UploadBackup upload) {
            return workers.upload(id, upload);
        } else if (order instanceof Order.ExportSnapshots export) {
            replica.exportSnapshots(export);
        } else if (order instanceof Order.HashReplica hash) {
            replica.exportSnapshots(hash.exportOrder());
            return Optional.of(new ModelScrubs(world, replica).hash(hash));
        } else if (order instanceof Order.CheckSnapshot check) {
            SnapshotId snapshot = check.snapshot().snapshotId();
            if (!replica.has(snapshot, check.since())) {
                return Optional.of(Outcome.Failed.because(FailureCode.MISSING, "the base is gone"));
            }
            Outcome.Checked checked = new ModelScrubs(world, replica).check(snapshot, check.since());
            ledger.snapshots.hashed(
                    replica.writtenSince(check.since(), snapshot).stream()
                            .mapToLong(block -> replica.frozen.get(snapshot)[block])
                            .toArray(),
                    checked.digest());
            return Optional.of(checked);
        } else if (order instanceof Order.StoreHashes store) {
            return Optional.of(new ModelScrubs(world, replica).store(store));
        } else if (order instanceof Order.RevokePermit revoke) {
            return Optional.of(Optional.ofNullable(attachments.get(revoke.attachmentId()))
                    .flatMap(ModelAttachment::revokePermit)
                    .<Outcome>map(Outcome.Revoked::new)
                    .orElse(Outcome.Failed.because(FailureCode.LOST, "the engine is gone")));
        } else if (order instanceof Order.Serving serving) {
            return Optional.of(layers.serve(serving, replica));
        } else if (order instanceof Order.StopServing stop) {
            layers.stop(stop, replica);
        } else if (order instanceof Order.OnEngine job) {
            return attachments.get(job.attachmentId()).advance(job);
        } else if (order instanceof Order.Making create) {
            requireNotEnded(create.replicaId());
            if (unmounted.stream().anyMatch(away -> away.stamp.replicaId().equals(create.replicaId()))) {
                return Optional.of(Outcome.Failed.because(FailureCode.MISSING, "its disk is missing"));
            }
            if (create instanceof Order.RestoreReplica restore) {
                return workers.restore(id, restore, proceed.stamp());
            } else if (!(create instanceof CreateReplica)) {
                Outcome outcome = layers.fill(create, proceed.stamp());
                if (create instanceof Order.FillReplica fill && fill.digest() == null) {
                    Optional.ofNullable(replicas.get(create.replicaId())).ifPresent(ledger::filled);
                }
                return Optional.of(outcome);
            }
            replicas.put(create.replicaId(), new ModelReplica(proceed.stamp()));
        } else if (order instanceof ExportReplica export) {
            if (replica.open
                    && !replica.openedBy.equals(host.version)
                    && withdraw(replica) instanceof Outcome.Failed failed) {
                return Optional.of(failed);
            }
            replica.openedBy = host.version;
            replica.conformTo(export.shape());
            replica.stamp = proceed.stamp();
            replica.exports.clear();
            replica.snapshotExports.clear();
            if (keepsRecords() && replica.stateRecord().isEmpty()) {
                replica.record = StateRecord.blank(order.epoch()).toBytes();
            }
            replica.exports.add(null);
            replica.open = true;
            replica.exportEpoch = order.epoch();
        } else if (order instanceof WithdrawExport) {
            return Optional.of(withdraw(replica));
        } else if (order instanceof DeleteReplica delete) {
            replicas.remove(delete.replicaId());
            ended.add(delete.replicaId());
        } else if (order instanceof StartEngine start) {
            requireNotEnded(start.attachmentId());
            return Optional.of(start(start));
        } else if (order instanceof StopAttachment stop) {
            stop(stop);
            ended.add(stop.attachmentId());
        }
        return Optional.of(answerAgain(order));
    }

    private void requireNotEnded(Text id) {
        Violation.unless(!ended.contains(id), "P5", () -> ref + " brought " + id + " back after ending it");
    }

    Outcome withdraw(ModelReplica replica) {
        if (replica.broken) {
            Map<String, SnapshotId> shares = new HashMap<>(replica.shares);
            replica.loseServer(world);
            replica.shares.putAll(shares);
            return ioError(replica.stamp.replicaId());
        }
        replica.unflushed.clear();
        replica.flush();
        replica.stamp = replica.stamp.flushed();
        replica.open = false;
        replica.exportEpoch = null;
        return new Outcome.Done();
    }

    private boolean holds(StartEngine start) {
        ModelAttachment attachment = attachments.get(start.attachmentId());
        return attachment != null
                && start.replicas().stream().noneMatch(replica -> network.reaches(this, replica))
                && !attachment.hasBeenHeld();
    }

    private Outcome start(StartEngine start) {
        List<Fault> gone = network.unreachable(this, start.replicas(), start.epoch());
        if (!gone.isEmpty()) {
            return new Outcome.Failed(FailureCode.ERROR, "cannot reach a replica", gone);
        }
        for (Endpoint child : start.replicas()) {
            Size size = network.export(this, child, start.epoch())
                    .orElseThrow()
                    .stamp
                    .sizeBytes();
            Violation.unless(
                    size.equals(start.sizeBytes()), "P1", () -> child + " is served with " + size + " for " + start);
        }
        attachments
                .computeIfAbsent(start.attachmentId(), id -> new ModelAttachment(world, network, ledger, this, start))
                .start(start);
        return answerAgain(start);
    }

    private void stop(StopAttachment stop) {
        ModelAttachment attachment = attachments.remove(stop.attachmentId());
        if (attachment != null && !stop.drain()) {
            attachment.rest();
        }
        Outcome.Stopped stopped = attachment == null
                ? new Outcome.Stopped(true, List.of())
                : new Outcome.Stopped(
                        stop.drain() && attachment.drain(),
                        attachment.damage(),
                        attachment.revokePermit().orElse(null));
        records.compute(stop.volumeId(), (id, record) -> record.answered(stop.attachmentId(), stopped));
    }

    private static Outcome ioError(ReplicaId replica) {
        return new Outcome.Failed(
                FailureCode.ERROR, "I/O error", List.of(new Fault(replica, Fault.Cause.IO_ERROR, "I/O error")));
    }
}
