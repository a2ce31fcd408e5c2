package dev.holdfast.agent.replica;

import dev.holdfast.agent.fence.Observed;
import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.qemu.Qcow2;
import dev.holdfast.agent.store.DiskDirectory;
import dev.holdfast.agent.store.Disks;
import dev.holdfast.agent.store.ReplicaDirectory;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** Finds the node's replicas, and makes sure of their files before an order uses them. */
record Replicas(Disks disks, ReplicaServer server, Handover handover, ListenAddress address) {
    void close(NbdExports exports, ReplicaId replica) throws IOException, OrderFailedException {
        requireNoFlaw(replica, handover.close(exports, replica));
    }

    /** The server that has the replica open for an engine, if one has. */
    Optional<NbdExports> serverOf(ReplicaId replica) throws IOException {
        Optional<NbdExports> running = server.holding(replica);
        return running.isPresent() && running.get().isOpen(replica) ? running : Optional.empty();
    }

    Observed observe(ReplicaId replica) throws IOException, OrderFailedException {
        return observe(replica, stampOf(replica), server.holding(replica));
    }

    ReplicaDirectory placeFor(Order.Making order) throws OrderFailedException {
        DiskDirectory disk = disks.find(order.diskId())
                .orElseThrow(() -> new OrderFailedException(FailureCode.MISSING, order.diskId() + " is missing."));
        Optional<String> fault = disk.fault();
        if (fault.isPresent()) {
            throw new OrderFailedException(disk.id() + " takes no writes. " + fault.get());
        }
        return disk.placeOf(order.replicaId());
    }

    /** A port that is taken may be free again soon, so here that is passing trouble. */
    NbdExports runningServer() throws IOException {
        try {
            return server.ensure(address);
        } catch (UnusableException e) {
            throw new IOException(Log.describe(e), e);
        }
    }

    static Observed observe(ReplicaId replica, @Nullable ReplicaStamp stamp, Optional<NbdExports> running)
            throws IOException {
        boolean open = running.isPresent() && running.get().isOpen(replica);
        return Observed.replica(
                stamp, open, open ? running.get().servedEpoch(replica).orElse(null) : null);
    }

    /** For an order that would use the replica's data, and so must be sure of it. */
    @Nullable
    ReplicaStamp stampOf(ReplicaId replica) throws IOException, OrderFailedException {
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
    @Nullable
    ReplicaStamp anyStampOf(ReplicaId replica) throws IOException {
        List<ReplicaDirectory> places = disks.holding(replica);
        return places.isEmpty() ? null : places.get(0).legibleStamp().orElse(null);
    }

    ReplicaDirectory directoryOf(ReplicaId replica) throws IOException {
        return disks.holding(replica).stream().findFirst().orElseThrow(() -> new NoSuchFileException(replica.value()));
    }

    LayerChain sound(ReplicaStamp stamp) throws IOException, OrderFailedException {
        ReplicaDirectory directory = directoryOf(stamp.replicaId());
        if (!directory.hasLayers(stamp)) {
            throw new OrderFailedException(FailureCode.MISSING, "A layer of " + stamp.replicaId() + " is missing.");
        }
        if (server.unlinked().contains(directory.name())) {
            throw new OrderFailedException(FailureCode.MISSING, stamp.replicaId() + ": " + Handover.UNLINKED);
        }
        Optional<String> flaw = read(
                stamp.replicaId(),
                () -> Qcow2.headerFlaw(directory.topLayer(stamp), stamp.sizeBytes(), stamp.largestSize()));
        requireNoFlaw(stamp.replicaId(), flaw);
        LayerChain chain = new LayerChain(directory, stamp);
        if (server.isAtRest(stamp.replicaId())) {
            requireWhole(chain, chain.top());
        }
        return chain;
    }

    /** For an order that may write to the replica's files. */
    LayerChain writable(ReplicaStamp stamp) throws IOException, OrderFailedException {
        LayerChain chain = sound(stamp);
        ReplicaBaseline.open(chain.directory());
        return chain;
    }

    /** For the layers up to {@code last}, to which nothing may be writing. */
    static void requireWhole(LayerChain chain, int last) throws OrderFailedException {
        for (Path layer : chain.files(last)) {
            requireNoFlaw(chain.replica(), read(chain.replica(), () -> Qcow2.evidentFlaw(layer)));
        }
    }

    /** Trying again would hold a client's I/O for as long as the sector stays unreadable. */
    private static <T> T read(ReplicaId replica, IOSupplier<T> read) throws OrderFailedException {
        try {
            return read.get();
        } catch (IOException e) {
            throw ioError(replica, Log.describe(e));
        }
    }

    static void requireNoFlaw(ReplicaId replica, Optional<String> flaw) throws OrderFailedException {
        if (flaw.isPresent()) {
            throw ioError(replica, flaw.get());
        }
    }

    static OrderFailedException ioError(ReplicaId replica, String detail) {
        return new OrderFailedException(
                replica + ": " + detail, List.of(new Fault(replica, Fault.Cause.IO_ERROR, detail)));
    }
}
