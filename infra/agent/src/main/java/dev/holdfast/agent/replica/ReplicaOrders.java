package dev.holdfast.agent.replica;

import static java.util.Objects.requireNonNull;

import dev.holdfast.agent.backup.BackupWorkers;
import dev.holdfast.agent.engine.EngineProcesses;
import dev.holdfast.agent.fence.FenceVerdict;
import dev.holdfast.agent.fence.Observed;
import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.agent.order.Admission;
import dev.holdfast.agent.order.CopyTracker;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.order.Step;
import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.qemu.Qcow2;
import dev.holdfast.agent.qemu.QmpException;
import dev.holdfast.agent.store.Disks;
import dev.holdfast.agent.store.ReplicaDirectory;
import dev.holdfast.agent.support.Log;
import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Drops;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.order.ReplicaReport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Carries out the orders about replicas. Each can be cut short at any line and repeated. */
public final class ReplicaOrders implements Step.Handler {

    private final Admission admission;
    private final Replicas replicas;
    private final LayerOrders layers;
    private final LayerAligner aligner;
    private final ReplicaCopier copier;
    private final LayerMerger merger;
    private final TransferExports transfers;
    private final BaselineChecker baselines;
    private final ScrubOrders scrubs;
    private final BackupOrders backups;

    public ReplicaOrders(
            Admission admission,
            Disks disks,
            ReplicaServer server,
            Handover handover,
            ListenAddress address,
            BaselineChecker baselines,
            CopyTracker copies,
            EngineProcesses engines,
            BackupWorkers workers) {
        this.baselines = baselines;
        this.admission = admission;
        this.replicas = new Replicas(disks, server, handover, address);
        this.merger = new LayerMerger(replicas, copies);
        this.transfers = new TransferExports(admission, replicas, merger);
        this.backups = new BackupOrders(admission, replicas, merger, workers);
        this.layers = new LayerOrders(admission, replicas, merger, transfers, copies, backups);
        this.aligner = new LayerAligner(admission, replicas, layers, merger, transfers);
        this.scrubs = new ScrubOrders(admission, replicas, layers, engines, copies);
        this.copier = new ReplicaCopier(admission, replicas, copies, new LayerDigests(engines), backups);
    }

    @Override
    public Step begin(Delivery delivery) throws IOException, OrderFailedException {
        Order.OnReplica order = (Order.OnReplica) delivery.order();
        if (!(order instanceof Order.ExportReplica || order instanceof Order.WithdrawExport)) {
            return checkAndCarryOut(delivery, order);
        }
        boolean trusted = baselines.doubt(delivery, order.replicaId()).isEmpty();
        Step.Answer answer;
        try {
            answer = (Step.Answer) checkAndCarryOut(delivery, order);
        } catch (OrderFailedException e) {
            answer = new Step.Answer(e.failure());
        }
        Drops drops = trusted ? finalDrops(delivery, order).orElse(null) : null;
        return drops == null
                ? answer
                : new Step.Answer(
                        answer.outcome(),
                        Objects.requireNonNullElse(answer.replica(), new ReplicaReport(0, false))
                                .with(drops));
    }

    /** A replica that cannot be served is a witness too, as long as its record can be read and no earlier engine can change that. */
    private Optional<Drops> finalDrops(Delivery delivery, Order.OnReplica order) throws IOException {
        for (NbdExports exports : replicas.server().all()) {
            if (exports.servesBefore(order.replicaId(), order.epoch())) {
                return Optional.empty();
            }
        }
        List<ReplicaDirectory> places = replicas.disks().holding(order.replicaId());
        try {
            return places.size() == 1 && BaselineChecker.ownStamp(places.get(0), delivery, order.replicaId()) != null
                    ? new StateRecordFile(places.get(0)).drops()
                    : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private Step checkAndCarryOut(Delivery delivery, Order.OnReplica order) throws IOException, OrderFailedException {
        ReplicaId replica = order.replicaId();
        if (order instanceof Order.HashReplica
                || order instanceof Order.ExportSnapshots
                || order instanceof Order.CheckSnapshot) {
            baselines.lookForCuts(replica);
        }
        Optional<String> doubt = baselines.doubt(delivery, replica);
        if (doubt.isPresent() && !letsGo(order)) {
            return unfit(delivery, replica, Replicas.ioError(replica, doubt.get()));
        }
        if (doubt.isPresent() || !changesFiles(order)) {
            return carryOut(delivery, order);
        }
        boolean unflushed =
                (order instanceof Order.ExportReplica || order instanceof Order.WithdrawExport) && isUnflushed(replica);
        return carryOut(delivery, order).reporting(() -> baselines.close(delivery, replica, unflushed));
    }

    private Step unfit(Delivery delivery, ReplicaId replica, OrderFailedException cause) {
        return new Step.Answer(cause.failure()).reporting(() -> baselines.describe(delivery, replica));
    }

    /** Such an order has to work whatever has become of the files. */
    private static boolean letsGo(Order order) {
        return order instanceof Order.WithdrawExport
                || order instanceof Order.StopServing
                || order instanceof Order.DeleteReplica;
    }

    private static boolean changesFiles(Order order) {
        return order instanceof Order.Making
                || order instanceof Order.OnLayers
                || order instanceof Order.ExportReplica
                || order instanceof Order.WithdrawExport
                || order instanceof Order.SealUpload;
    }

    private boolean isUnflushed(ReplicaId replica) throws IOException {
        ReplicaStamp stamp = replicas.anyStampOf(replica);
        return stamp != null
                && stamp.dirtyFor() != null
                && replicas.serverOf(replica).isEmpty();
    }

    private Step carryOut(Delivery delivery, Order.OnReplica order) throws IOException, OrderFailedException {
        if (order instanceof Order.ExportReplica export) {
            return new Step.Answer(export(delivery, export));
        } else if (order instanceof Order.CreateReplica create) {
            create(delivery, create);
        } else if (order instanceof Order.Making making) {
            return copier.begin(delivery, making);
        } else if (order instanceof Order.AlignLayers align) {
            return aligner.begin(delivery, align);
        } else if (order instanceof Order.ExportSnapshots export) {
            layers.exportSnapshots(delivery, export);
        } else if (order instanceof Order.HashReplica hash) {
            return scrubs.hash(delivery, hash);
        } else if (order instanceof Order.CheckSnapshot check) {
            return scrubs.check(delivery, check);
        } else if (order instanceof Order.UploadBackup upload) {
            return backups.upload(delivery, upload);
        } else if (order instanceof Order.StoreHashes store) {
            return scrubs.store(delivery, store);
        } else if (order instanceof Order.OnLayers change) {
            return layers.begin(delivery, change);
        } else if (order instanceof Order.Serving serving) {
            return new Step.Answer(transfers.serve(delivery, serving));
        } else if (order instanceof Order.StopServing stop) {
            transfers.stop(delivery, stop);
        } else if (order instanceof Order.WithdrawExport) {
            withdraw(delivery, order.replicaId());
        } else if (order instanceof Order.VerifyReplica) {
            try {
                verify(delivery, order.replicaId());
                baselines.noteCheck(order.replicaId(), null);
            } catch (OrderFailedException e) {
                if (!e.failure().faults().isEmpty()) {
                    baselines.noteCheck(order.replicaId(), e.failure().detail());
                }
                return unfit(delivery, order.replicaId(), e);
            }
        } else {
            delete(delivery, order.replicaId());
        }
        return new Step.Answer(new Outcome.Done());
    }

    private void create(Delivery delivery, Order.CreateReplica order) throws IOException, OrderFailedException {
        ReplicaStamp found = replicas.stampOf(order.replicaId());
        if (admission.admit(delivery, Observed.replica(found, false, null)) instanceof FenceVerdict.Proceed proceed) {
            replicas.placeFor(order).create(requireNonNull(proceed.stamp()), Qcow2::create);
        } else {
            replicas.sound(requireNonNull(found));
        }
    }

    private Outcome export(Delivery delivery, Order.ExportReplica order) throws IOException, OrderFailedException {
        ReplicaId replica = order.replicaId();
        NbdExports exports = serverFor(delivery, order);
        Observed seen = Replicas.observe(replica, replicas.stampOf(replica), Optional.of(exports));
        if (admission.raiseEpoch(delivery, seen) instanceof FenceVerdict.Proceed) {
            LayerChain chain = layers.readyToServe(requireNonNull(seen.stamp()), order.shape());
            // Opened before it is marked, so that dirty and not open can only mean that the server died.
            open(exports, chain);
            exports.withdraw(replica);
            flushLastSnapshot(exports, chain);
            recordExport(delivery, seen, exports, replica);
            chain.restamp(chain.stamp().dirty(order.attachmentId()));
            exports.serveState(chain, order.epoch());
            exports.serve(chain.topNode(), Endpoint.exportName(replica, order.epoch()), true);
        }
        return new Outcome.Exported(exports.engineEndpointOf(replica, order.epoch()));
    }

    /** A replica moves from another release's server at the start of an epoch, and never within one. */
    private NbdExports serverFor(Delivery delivery, Order.ExportReplica order)
            throws IOException, OrderFailedException {
        NbdExports exports = replicas.runningServer();
        ReplicaId replica = order.replicaId();
        Optional<NbdExports> old = replicas.server().retiringWith(replica);
        if (old.isEmpty()) {
            return exports;
        }
        admission.raiseEpoch(delivery, Replicas.observe(replica, replicas.stampOf(replica), old));
        if (admission
                .stored(order.volumeId())
                .exportOf(replica)
                .filter(start -> start.epoch().equals(order.epoch()))
                .isPresent()) {
            return old.get();
        }
        replicas.close(old.get(), replica);
        return exports;
    }

    private void recordExport(Delivery delivery, Observed seen, NbdExports exports, ReplicaId replica)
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

    /** An engine that never switched to the top layer has left its writes in the one below, which no client's flush will reach. A merge has flushed them. */
    private static void flushLastSnapshot(NbdExports exports, LayerChain chain)
            throws IOException, OrderFailedException {
        try {
            if (chain.top() > 0 && exports.jobOf(chain.replica()).isEmpty()) {
                exports.flush(chain.replica(), chain.node(chain.top() - 1));
            }
        } catch (Nbd.FlushFailedException e) {
            throw Replicas.ioError(chain.replica(), Log.describe(e));
        }
    }

    private static void open(NbdExports exports, LayerChain chain) throws IOException, OrderFailedException {
        try {
            exports.open(chain);
        } catch (QmpException e) {
            // Someone's qemu-img may hold the file's lock for a while.
            if (Log.describe(e).contains("Failed to get")) {
                throw e;
            }
            throw Replicas.ioError(chain.replica(), Log.describe(e));
        }
    }

    private void withdraw(Delivery delivery, ReplicaId replica) throws IOException, OrderFailedException {
        Optional<NbdExports> running = replicas.server().holding(replica);
        Observed seen = Replicas.observe(replica, replicas.anyStampOf(replica), running);
        if (admission.admit(delivery, seen) instanceof FenceVerdict.Proceed) {
            replicas.close(running.orElseThrow(), replica);
        }
    }

    private void verify(Delivery delivery, ReplicaId replica) throws IOException, OrderFailedException {
        Observed seen = Replicas.observe(
                replica, replicas.stampOf(replica), replicas.server().holding(replica));
        admission.admit(delivery, seen);
        LayerChain chain = replicas.sound(requireNonNull(seen.stamp()));
        // The metadata of an open image is partly in the server's memory, and would look damaged.
        if (seen.replicaOpen()) {
            return;
        }
        LayerChain closed = merger.stop(chain);
        for (Path layer : closed.files(closed.top())) {
            Replicas.requireNoFlaw(replica, Qcow2.flaw(layer));
        }
    }

    private void delete(Delivery delivery, ReplicaId replica) throws IOException, OrderFailedException {
        admission.admit(delivery, Observed.replica(replicas.anyStampOf(replica), false, null));
        Optional<NbdExports> running = replicas.serverOf(replica);
        if (running.isPresent()) {
            running.get().discard(replica);
        }
        merger.drop(replica);
        baselines.noteCheck(replica, null);
        transfers.stopAll(replica);
        for (ReplicaDirectory place : replicas.disks().holding(replica)) {
            if (BaselineChecker.ownStamp(place, delivery, replica) != null) {
                place.delete();
            } else {
                place.deleteIfEmpty();
            }
        }
    }
}
