package dev.holdfast.agent.zfs;

import dev.holdfast.agent.fence.DatasetRecord;
import dev.holdfast.agent.fence.DatasetRules;
import dev.holdfast.agent.order.Admission;
import dev.holdfast.agent.order.CopyTracker;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.order.Step;
import dev.holdfast.agent.support.Log;
import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.Shape;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TypeNames;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/**
 * Carries out a local volume's orders. They are those of a volume with one replica: an export checks the dataset, an
 * engine is its mount, a layer is a snapshot, and a clone is a copy within the node.
 *
 * <p>One order at a time works on a volume, from the fence to its last effect. Only a clone's copying runs outside that.
 */
final class DatasetOrders implements Step.Handler {
    private static final Outcome DONE = new Outcome.Done();

    private final Admission admission;
    private final DatasetRecords records;
    private final Pools pools;
    private final MountPoints mounts;
    private final CopyTracker copies;
    private final Map<VolumeId, Object> locks = new ConcurrentHashMap<>();

    DatasetOrders(Admission admission, DatasetRecords records, Pools pools, MountPoints mounts, CopyTracker copies) {
        this.admission = admission;
        this.records = records;
        this.pools = pools;
        this.mounts = mounts;
        this.copies = copies;
    }

    @Override
    public Step begin(AgentProtocol.Delivery delivery) throws IOException, OrderFailedException {
        Order order = delivery.order();
        synchronized (lockOf(order.volumeId())) {
            admit(delivery);
            if (order instanceof Order.Making make
                    && records.of(order.volumeId()).isEmpty()) {
                records.keep(DatasetRecord.fresh(make));
            }
            DatasetRecord record = records.of(order.volumeId()).orElseThrow();
            if (order instanceof Order.ByIdentity && !(order instanceof Order.VerifyReplica)) {
                return new Step.Answer(end(order, record));
            }
            try {
                return order instanceof Order.Making make
                        ? make(delivery, make, datasetOf(record))
                        : new Step.Answer(carryOut(order, record));
            } catch (ZfsException e) {
                throw unlessPassing(e);
            }
        }
    }

    private void admit(AgentProtocol.Delivery delivery) throws IOException, OrderFailedException {
        DatasetRecord known = records.of(delivery.order().volumeId()).orElse(null);
        admission.admit(delivery, next -> new DatasetRules(next, known).decide(delivery.order()));
    }

    /** A dataset that has this replica's stamp is the answer, however it came to be there. */
    private Step make(AgentProtocol.Delivery delivery, Order.Making order, VolumeDataset dataset)
            throws IOException, OrderFailedException {
        if (dataset.isMade()) {
            dataset.adopt(order.shape().sizeBytes());
            Log.info(delivery.operationId(), "Adopted the dataset " + dataset.name() + ".");
        } else if (order instanceof Order.FillReplica fill) {
            return new Step.Background(wanted -> fill(delivery, fill, dataset, wanted));
        } else if (order instanceof Order.CreateReplica) {
            dataset.create(order.shape().sizeBytes());
        } else {
            throw unsupported(order);
        }
        return new Step.Answer(DONE);
    }

    private Outcome fill(
            AgentProtocol.Delivery delivery, Order.FillReplica order, VolumeDataset dataset, BooleanSupplier wanted)
            throws IOException, OrderFailedException {
        boolean kept = false;
        try {
            Dataset snapshot = sourceOf(order.source());
            Size total = new Size(snapshot.number("referenced"));
            dataset.draft(snapshot.name(), order.shape().sizeBytes(), done -> {
                copies.measureShare(order.operationId(), (double) done / Math.max(1, total.bytes()), total);
                return wanted.getAsBoolean();
            });
            synchronized (lockOf(order.volumeId())) {
                admit(delivery);
                dataset.promoteDraft();
            }
            kept = true;
            return DONE;
        } catch (ZfsException e) {
            throw unlessPassing(e);
        } finally {
            copies.forget(order.operationId());
            if (!kept) {
                discardDraft(dataset);
            }
        }
    }

    /** The volume's deletion may have come and gone before the draft was begun. */
    private static void discardDraft(VolumeDataset dataset) {
        try {
            dataset.discardDraft();
        } catch (IOException e) {
            Log.info("The draft of " + dataset.name() + " stays for now: " + Log.describe(e));
        }
    }

    private Dataset sourceOf(Endpoint source) throws IOException, OrderFailedException {
        DatasetRecord original = records.all().stream()
                .filter(record -> record.replicaId().equals(source.replicaId()))
                .findFirst()
                .orElseThrow(() ->
                        new OrderFailedException(FailureCode.MISSING, "The original is no local volume of this node."));
        VolumeDataset dataset = datasetOf(original);
        dataset.require();
        return dataset.require(new SnapshotId(Objects.requireNonNull(source.export())));
    }

    private Outcome carryOut(Order order, DatasetRecord stored) throws IOException, OrderFailedException {
        VolumeDataset dataset = datasetOf(stored);
        dataset.require();
        DatasetRecord record = takeOn(DatasetRules.shapeOf(order).orElse(stored.shape()), stored, dataset);
        if (order instanceof Order.ExportReplica) {
            return new Outcome.Exported(endpointOf(record));
        } else if (order instanceof Order.StartEngine start) {
            return mount(start, record, dataset);
        } else if (order instanceof Order.PrepareExpansion expansion) {
            records.keep(record.growingTo(expansion.toBytes()));
        } else if (order instanceof Order.PrepareRevert revert) {
            dataset.requireNewest(revert.snapshotId());
            records.keep(record.reverting(new DatasetRecord.Revert(revert.operationId(), revert.snapshotId())));
        } else if (order instanceof Order.AddLayer add) {
            dataset.take(add.snapshotId());
            return dataset.describe();
        } else if (order instanceof Order.MergeLayer merge) {
            dataset.delete(merge.snapshotId());
            return dataset.describe();
        } else if (order instanceof Order.ServeSnapshot serve) {
            dataset.require(serve.snapshotId());
            return new Outcome.Exported(
                    endpointOf(record).named(serve.snapshotId().value()));
        } else if (order instanceof Order.ReshapeReplica) {
            return dataset.describe();
        } else if (!(order instanceof Order.VerifyReplica || order instanceof Order.SwitchLayers)) {
            throw unsupported(order);
        }
        return DONE;
    }

    /** The record follows the dataset. Nothing is mounted between a rollback and its record, so doing one again loses nothing. */
    private DatasetRecord takeOn(Shape shape, DatasetRecord record, VolumeDataset dataset)
            throws IOException, OrderFailedException {
        if (shape.equals(record.shape())) {
            return record;
        }
        if (record.needsRevertFor(shape)) {
            mounts.unmountAll(record.volumeId());
            dataset.rollBack(Objects.requireNonNull(record.mayRevert()).snapshotId());
        }
        dataset.limitTo(shape.sizeBytes());
        return records.keep(record.shaped(shape));
    }

    /** An attachment whose mount has gone never resumes silently: its client may have gone on without it. */
    private Outcome mount(Order.StartEngine order, DatasetRecord record, VolumeDataset dataset)
            throws IOException, OrderFailedException {
        AttachmentId attachment = order.attachmentId();
        DatasetRecord.Use use = record.use();
        if (use == null || !use.attachmentId().equals(attachment)) {
            mounts.mount(dataset, attachment);
        } else if (!mounts.isServed(record.volumeId(), attachment)) {
            throw new OrderFailedException(FailureCode.FRONTEND_LOST, "The mount of " + attachment + " is gone.");
        }
        records.keep(record.usedBy(new DatasetRecord.Use(attachment, order.epoch())));
        return new Outcome.Started(mounts.uriOf(attachment), List.of(), null);
    }

    /** These are never given up, so whatever is in the way holds them up until it has gone. */
    private Outcome end(Order order, DatasetRecord record) throws IOException {
        DatasetRecord.Use use = record.use();
        if (order instanceof Order.StopAttachment stop) {
            Outcome.Stopped stopped = admission
                    .stored(stop.volumeId())
                    .answerTo(stop.attachmentId())
                    .orElse(null);
            Outcome.Stopped answer = new Outcome.Stopped(unmount(record, stop.attachmentId()), List.of());
            return stopped == null ? admission.storeAnswer(stop, answer) : stopped;
        } else if (order instanceof Order.WithdrawExport
                && use != null
                && use.epoch().isBefore(order.epoch())) {
            unmount(record, use.attachmentId());
        } else if (order instanceof Order.DeleteReplica delete
                && delete.replicaId().equals(record.replicaId())) {
            // If the pool is missing, the inventory shows the dataset when it is back, and the order is given again.
            Optional<VolumeDataset> dataset = pools.datasetOf(record);
            if (dataset.isPresent()) {
                dataset.get().destroy(mounts);
            }
        }
        return DONE;
    }

    /** Returns whether all that was written is known to be in the pool. */
    private boolean unmount(DatasetRecord record, AttachmentId attachment) throws IOException {
        DatasetRecord.Use use = record.use();
        boolean current = use != null && use.attachmentId().equals(attachment);
        boolean clean = !current || mounts.isServed(record.volumeId(), attachment);
        if (current || mounts.isMounted(record.volumeId(), attachment)) {
            mounts.unmountAll(record.volumeId());
        }
        mounts.remove(attachment);
        if (current) {
            records.keep(record.usedBy(null));
        }
        return clean;
    }

    private VolumeDataset datasetOf(DatasetRecord record) throws IOException, OrderFailedException {
        return pools.datasetOf(record)
                .orElseThrow(() -> new OrderFailedException(
                        FailureCode.MISSING, "The pool " + record.diskId() + " is missing. Import it."));
    }

    private Object lockOf(VolumeId volume) {
        return locks.computeIfAbsent(volume, unused -> new Object());
    }

    /** Nothing is served over the network, so it has no port. */
    private static Endpoint endpointOf(DatasetRecord record) {
        return new Endpoint(record.replicaId(), "localhost", 0);
    }

    private static OrderFailedException unlessPassing(ZfsException failure) throws ZfsException {
        if (failure.passes()) {
            throw failure;
        }
        return new OrderFailedException(Log.describe(failure));
    }

    private static OrderFailedException unsupported(Order order) {
        return new OrderFailedException(
                FailureCode.WRONG_IDENTITY,
                order.volumeId() + " is a local volume, which takes no "
                        + TypeNames.named(order.getClass()).value() + ".");
    }
}
