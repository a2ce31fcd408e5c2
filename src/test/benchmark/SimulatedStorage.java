package benchmark;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.node.Disk;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Size;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a simulated node holds. It stores no data, and carries out each order at once, except that a copy never ends. */
final class SimulatedStorage {
    static final Size CAPACITY = Size.gibibytes(1 << 20);
    private static final int NBD_PORT = 10809;

    private final DiskId disk;
    private final Map<ReplicaId, Inventory.HeldReplica> replicas = new LinkedHashMap<>();
    private final Map<AttachmentId, Order.StartEngine> engines = new LinkedHashMap<>();

    SimulatedStorage(DiskId disk) {
        this.disk = disk;
    }

    Disk disk() {
        return new Disk(disk, CAPACITY);
    }

    /** Empty for an order that stays open. */
    synchronized Optional<Outcome> carryOut(Order order) {
        if (order instanceof Order.CreateReplica create) {
            replicas.put(
                    create.replicaId(),
                    new Inventory.HeldReplica(
                            create.volumeId(), create.replicaId(), "/simulated/" + create.replicaId()));
        } else if (order instanceof Order.DeleteReplica delete) {
            replicas.remove(delete.replicaId());
        } else if (order instanceof Order.ExportReplica export) {
            return Optional.of(new Outcome.Exported(new Endpoint(export.replicaId(), "simulated.invalid", NBD_PORT)));
        } else if (order instanceof Order.StartEngine start) {
            engines.put(start.attachmentId(), start);
            return Optional.of(new Outcome.Started(
                    start.frontend() ? "nbd+unix:///simulated?socket=/simulated" : null, List.of(), null));
        } else if (order instanceof Order.StopAttachment stop) {
            engines.remove(stop.attachmentId());
            return Optional.of(new Outcome.Stopped(true, List.of()));
        } else if (order instanceof Order.CopyReplica) {
            return Optional.empty();
        } else if (!(order instanceof Order.WithdrawExport
                || order instanceof Order.VerifyReplica
                || order instanceof Order.CheckUnwritten)) {
            return Optional.of(Outcome.Failed.because(FailureCode.ERROR, "A simulated node cannot do this."));
        }
        return Optional.of(new Outcome.Done());
    }

    synchronized Inventory inventory() {
        return new Inventory(
                List.of(new Inventory.DiskUsage(disk, "/simulated", CAPACITY, CAPACITY)),
                List.copyOf(replicas.values()),
                engines.values().stream()
                        .map(engine -> new Inventory.HeldAttachment(engine.volumeId(), engine.attachmentId()))
                        .toList(),
                List.of());
    }

    synchronized Set<ReplicaId> replicas() {
        return Set.copyOf(replicas.keySet());
    }

    /** One finding for each engine here whose writes wait for one of those replicas. */
    synchronized List<Finding> heldBy(Set<ReplicaId> lost) {
        List<Finding> findings = new ArrayList<>();
        for (Order.StartEngine engine : engines.values()) {
            List<Fault> faults = engine.replicas().stream()
                    .map(Endpoint::replicaId)
                    .filter(lost::contains)
                    .map(replica -> new Fault(replica, Fault.Cause.UNREACHABLE, "Its simulated node is gone."))
                    .toList();
            if (!faults.isEmpty()) {
                findings.add(
                        new Finding.ReplicasFailed(engine.volumeId(), engine.attachmentId(), engine.epoch(), faults));
            }
        }
        return findings;
    }
}
