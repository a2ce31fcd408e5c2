package dev.holdfast.agent.replica;

import static java.util.Objects.requireNonNull;

import dev.holdfast.agent.fence.Decision;
import dev.holdfast.agent.fence.Observed;
import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.agent.order.Admission;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.order.Step;
import dev.holdfast.agent.qemu.Qcow2;
import dev.holdfast.agent.qemu.QmpException;
import dev.holdfast.agent.store.Disks;
import dev.holdfast.agent.store.ReplicaDirectory;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Carries out the orders about replicas. Each can be cut short at any line and repeated. */
public final class ReplicaOrders implements Step.Handler {

    private final Admission admission;
    private final Disks disks;
    private final ReplicaServer server;
    private final Handover handover;
    private final ListenAddress address;

    public ReplicaOrders(
            Admission admission, Disks disks, ReplicaServer server, Handover handover, ListenAddress address) {
        this.handover = handover;
        this.admission = admission;
        this.disks = disks;
        this.server = server;
        this.address = address;
    }

    @Override
    public Step begin(Delivery delivery) throws IOException, OrderFailedException {
        Order order = delivery.order();
        if (order instanceof Order.ExportReplica export) {
            requireAnswering(export.replicaId());
            return new Step.Answer(export(delivery, export));
        } else if (order instanceof Order.CreateReplica create) {
            create(delivery, create);
        } else if (order instanceof Order.WithdrawExport withdraw) {
            requireAnswering(withdraw.replicaId());
            withdraw(delivery, withdraw.replicaId());
        } else if (order instanceof Order.VerifyReplica verify) {
            requireAnswering(verify.replicaId());
            verify(delivery, verify.replicaId());
        } else {
            ReplicaId replica = ((Order.DeleteReplica) order).replicaId();
            requireAnswering(replica);
            delete(delivery, replica);
        }
        return new Step.Answer(new Outcome.Done());
    }

    /** An order for a hung replica waits outside its lane, since the lanes are shared with the other disks. */
    private void requireAnswering(ReplicaId replica) throws IOException {
        if (server.all().stream().anyMatch(exports -> exports.isHung(replica))) {
            throw new IOException("The disk of " + replica + " hangs.");
        }
    }

    private void create(Delivery delivery, Order.CreateReplica order) throws IOException, OrderFailedException {
        ReplicaStamp found = stampOf(order.replicaId());
        if (admission.admit(delivery, Observed.replica(found, false, null)) instanceof Decision.Proceed proceed) {
            disks.find(order.diskId())
                    .orElseThrow(() -> new OrderFailedException(FailureCode.MISSING, order.diskId() + " is missing."))
                    .placeOf(order.replicaId())
                    .create(requireNonNull(proceed.stamp()), Qcow2::create);
        } else {
            soundLayer(requireNonNull(found));
        }
    }

    private Outcome export(Delivery delivery, Order.ExportReplica order) throws IOException, OrderFailedException {
        ReplicaId replica = order.replicaId();
        Exports exports = serverFor(delivery, order);
        Observed seen = observe(replica, stampOf(replica), Optional.of(exports));
        if (admission.raiseEpoch(delivery, seen) instanceof Decision.Proceed proceed) {
            ReplicaStamp dirty = requireNonNull(proceed.stamp());
            Path layer = soundLayer(dirty);
            // Opened before it is marked, so that dirty and not open can only mean that the server died.
            if (!seen.replicaOpen()) {
                open(exports, replica, layer);
            }
            exports.withdraw(replica);
            noteExport(delivery, seen, exports, replica);
            if (!dirty.equals(seen.stamp())) {
                directoryOf(replica).restamp(dirty);
            }
            exports.serve(replica, order.epoch());
        }
        return new Outcome.Exported(exports.endpointOf(replica));
    }

    /** A replica moves from another release's server at the start of an epoch, and never within one. */
    private Exports serverFor(Delivery delivery, Order.ExportReplica order) throws IOException, OrderFailedException {
        Exports exports = runningServer();
        ReplicaId replica = order.replicaId();
        Optional<Exports> old = server.retiringWith(replica);
        if (old.isEmpty()) {
            return exports;
        }
        admission.raiseEpoch(delivery, observe(replica, stampOf(replica), old));
        if (admission
                .stored(order.volumeId())
                .exportOf(replica)
                .filter(start -> start.epoch().equals(order.epoch()))
                .isPresent()) {
            return old.get();
        }
        close(old.get(), replica);
        return exports;
    }

    private void close(Exports exports, ReplicaId replica) throws IOException, OrderFailedException {
        Optional<String> trouble = handover.close(exports, replica);
        if (trouble.isPresent()) {
            throw ioError(replica, trouble.get());
        }
    }

    private void noteExport(Delivery delivery, Observed seen, Exports exports, ReplicaId replica)
            throws IOException, OrderFailedException {
        try {
            admission.admit(delivery, seen);
        } catch (OrderFailedException overtaken) {
            if (!seen.replicaOpen()) {
                exports.closeReplica(replica);
            }
            throw overtaken;
        }
    }

    private static void open(Exports exports, ReplicaId replica, Path layer) throws IOException, OrderFailedException {
        try {
            exports.open(replica, layer);
        } catch (QmpException e) {
            // Someone's qemu-img may hold the file's lock for a while.
            if (Log.describe(e).contains("Failed to get")) {
                throw e;
            }
            throw ioError(replica, Log.describe(e));
        }
    }

    private void withdraw(Delivery delivery, ReplicaId replica) throws IOException, OrderFailedException {
        Optional<Exports> running = server.holding(replica);
        Observed seen = observe(replica, anyStampOf(replica), running);
        if (admission.admit(delivery, seen) instanceof Decision.Proceed) {
            close(running.orElseThrow(), replica);
        }
    }

    private void verify(Delivery delivery, ReplicaId replica) throws IOException, OrderFailedException {
        Observed seen = observe(replica, stampOf(replica), server.holding(replica));
        admission.admit(delivery, seen);
        Path layer = soundLayer(requireNonNull(seen.stamp()));
        // The metadata of an open image is partly in the server's memory, and would look damaged.
        Optional<String> flaw = seen.replicaOpen() ? Optional.empty() : Qcow2.flaw(layer);
        if (flaw.isPresent()) {
            throw ioError(replica, flaw.get());
        }
    }

    private void delete(Delivery delivery, ReplicaId replica) throws IOException, OrderFailedException {
        admission.admit(delivery, Observed.replica(anyStampOf(replica), false, null));
        Optional<Exports> running = server.holding(replica);
        if (running.isPresent() && running.get().isOpen(replica)) {
            running.get().discard(replica);
        }
        for (ReplicaDirectory place : disks.holding(replica)) {
            boolean proven = place.legibleStamp()
                    .filter(stamp ->
                            stamp.isOf(delivery.clusterId(), delivery.order().volumeId(), replica))
                    .isPresent();
            if (proven) {
                place.delete();
            } else {
                place.deleteIfEmpty();
            }
        }
    }

    /** A port that is taken may be free again soon, so here that is passing trouble. */
    private Exports runningServer() throws IOException {
        try {
            return server.ensure(address);
        } catch (UnusableException e) {
            throw new IOException(Log.describe(e), e);
        }
    }

    private static Observed observe(ReplicaId replica, @Nullable ReplicaStamp stamp, Optional<Exports> running)
            throws IOException {
        boolean open = running.isPresent() && running.get().isOpen(replica);
        return Observed.replica(
                stamp, open, open ? running.get().servedEpoch(replica).orElse(null) : null);
    }

    /** For an order that would use the replica's data, and so must be sure of it. */
    private @Nullable ReplicaStamp stampOf(ReplicaId replica) throws IOException, OrderFailedException {
        List<ReplicaDirectory> places = disks.holding(replica);
        if (places.isEmpty()) {
            return null;
        }
        Path path = places.get(0).path();
        if (places.size() > 1) {
            throw new OrderFailedException(
                    FailureCode.WRONG_IDENTITY,
                    "Either of %s and %s may be an old copy. Remove that one."
                            .formatted(path, places.get(1).path()));
        }
        return read(replica, places.get(0)::stamp)
                .orElseThrow(() ->
                        new OrderFailedException(FailureCode.MISSING, path + " has no stamp, so it is left alone."));
    }

    /** For an order that lets go of the replica, which must work whatever has become of its files. */
    private @Nullable ReplicaStamp anyStampOf(ReplicaId replica) throws IOException {
        List<ReplicaDirectory> places = disks.holding(replica);
        return places.isEmpty() ? null : places.get(0).legibleStamp().orElse(null);
    }

    private ReplicaDirectory directoryOf(ReplicaId replica) throws IOException {
        return disks.holding(replica).stream().findFirst().orElseThrow(() -> new NoSuchFileException(replica.value()));
    }

    private Path soundLayer(ReplicaStamp stamp) throws IOException, OrderFailedException {
        ReplicaDirectory directory = directoryOf(stamp.replicaId());
        if (!directory.hasLayers(stamp)) {
            throw new OrderFailedException(FailureCode.MISSING, "A layer of " + stamp.replicaId() + " is missing.");
        }
        if (server.unlinked().contains(directory.name())) {
            throw new OrderFailedException(FailureCode.MISSING, stamp.replicaId() + ": " + Handover.UNLINKED);
        }
        Optional<String> flaw =
                read(stamp.replicaId(), () -> Qcow2.headerFlaw(directory.topLayer(stamp), stamp.sizeBytes()));
        if (flaw.isPresent()) {
            throw ioError(stamp.replicaId(), flaw.get());
        }
        return directory.topLayer(stamp);
    }

    private interface Read<T> {
        T get() throws IOException;
    }

    /** Trying again would hold a client's I/O for as long as the sector stays unreadable. */
    private static <T> T read(ReplicaId replica, Read<T> read) throws OrderFailedException {
        try {
            return read.get();
        } catch (IOException e) {
            throw ioError(replica, Log.describe(e));
        }
    }

    private static OrderFailedException ioError(ReplicaId replica, String detail) {
        return new OrderFailedException(
                replica + ": " + detail, List.of(new Fault(replica, Fault.Cause.IO_ERROR, detail)));
    }
}
