package dev.holdfast.agent.attachment;

import dev.holdfast.agent.order.CopyTracker;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.qemu.BlockJob;
import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.qemu.NbdTls;
import dev.holdfast.agent.qemu.Qmp;
import dev.holdfast.agent.qemu.QmpException;
import dev.holdfast.agent.support.Log;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/**
 * One rebuild, resync or rejoin on an engine.
 *
 * <p>A <b>copy</b> starts a mirror job and waits until it is ready. A <b>splice</b> then swaps in a quorum that has the
 * target as a member, and ends the job. A <b>resync</b> mirrors onto a member in place, and ends the job when it is
 * ready. A <b>rejoin</b> is a splice whose job copies nothing. Only a job that was ended while ready, and without an error, leaves the target in sync.
 *
 * <p>Each step first asks the engine what has been done, so a restarted agent carries on where the last one died.
 *
 * @param control the engine as it was when the order was admitted
 */
record Mirror(
        Attachment attachment,
        Attachment.Control control,
        OperationId operation,
        ReplicaExport target,
        CopyTracker copies,
        BooleanSupplier wanted) {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final Duration GLANCE = Duration.ofMillis(200);

    /** A copy moves a whole buffer and only then rests, so under a limit a smaller one keeps it steadier. */
    private static final long LIMITED_BUFFER_BYTES = 4L << 20;

    private static final long BUFFER_BYTES = 16L << 20;

    interface Steps {
        void run(Mirror mirror) throws IOException, OrderFailedException;
    }

    Outcome run(Steps steps) throws IOException, OrderFailedException {
        if (!control.mirroring().tryLock()) {
            throw new IOException("The engine is busy with another copy.");
        }
        try {
            if (!engine().finished().contains(operation)) {
                steps.run(this);
            }
            return new Outcome.Done();
        } finally {
            copies.forget(operation);
            control.mirroring().unlock();
        }
    }

    void copy() throws IOException, OrderFailedException {
        if (job().isEmpty()) {
            if (targetIsMember()) {
                throw new OrderFailedException(
                        FailureCode.WRONG_IDENTITY, target.name() + " is in the quorum already.");
            }
            start("full");
        }
        awaitReady();
    }

    void splice() throws IOException, OrderFailedException {
        if (job().isEmpty() || !target.endpoint().equals(engine().target())) {
            throw new OrderFailedException(
                    FailureCode.LOST, "The engine has no copy to " + target.name() + " for " + operation + ".");
        }
        if (!targetIsMember()) {
            awaitReady();
            widenQuorum();
        }
        finish();
    }

    void resync() throws IOException, OrderFailedException {
        if (!engine().members().contains(target.endpoint())) {
            throw new OrderFailedException(FailureCode.WRONG_IDENTITY, target.name() + " is not in the quorum.");
        }
        if (engine().members().get(0).equals(target.endpoint())) {
            return;
        }
        if (job().isEmpty()) {
            // A full sync would zero the target first, and it is a member that must keep its data throughout.
            start("top");
        }
        awaitReady();
        finish();
    }

    void checkUnwritten() throws IOException, OrderFailedException {
        DirtyBitmap.requireUnwritten(qmp());
        ReplicaExport.requireServed(List.of(target), engine().sizeBytes());
    }

    /** The check comes after the job has started, so that each write is either seen by the one or passed on by the other. */
    void rejoin() throws IOException, OrderFailedException {
        if (!targetIsMember()) {
            if (job().isEmpty()) {
                start("none");
            }
            // Reopening drains, which ends any write that slipped past the job as it started.
            BlockGraph.reopenOn(qmp(), engine().quorum(), TIMEOUT);
            DirtyBitmap.requireUnwritten(qmp());
        }
        splice();
    }

    private void start(String sync) throws IOException, OrderFailedException {
        if (jobs().stream().anyMatch(job -> !job.concluded())) {
            throw new IOException("The engine is busy with another copy.");
        }
        tidy();
        ReplicaExport.requireServed(List.of(target), engine().sizeBytes());
        update(engine -> engine.copyingTo(target.endpoint()));
        long limit = copies.limitBytesPerSecond();
        try {
            NbdTls.prepare(qmp(), target.endpoint());
            qmp().call("blockdev-add", BlockGraph.target(target));
            qmp().call(
                            "blockdev-mirror",
                            Map.of(
                                    "job-id",
                                    operation.value(),
                                    "device",
                                    BlockGraph.TOP,
                                    "target",
                                    BlockGraph.TARGET,
                                    "sync",
                                    sync,
                                    "copy-mode",
                                    "write-blocking",
                                    "auto-dismiss",
                                    false,
                                    "buf-size",
                                    limit == 0 ? BUFFER_BYTES : LIMITED_BUFFER_BYTES,
                                    "speed",
                                    limit));
        } catch (QmpException e) {
            throw abandon(Log.describe(e), false);
        }
    }

    /** Lifts the limit at the end, when only the client's own writes are left to copy. */
    private void awaitReady() throws IOException, OrderFailedException {
        BlockJob job = soundJob();
        while (!job.ready() && !job.concluded()) {
            limit(job, copies.limitBytesPerSecond());
            copies.measure(operation, job, engine().sizeBytes());
            qmp().awaitEvent(GLANCE);
            job = soundJob();
        }
        limit(job, 0);
    }

    private void limit(BlockJob job, long bytesPerSecond) throws IOException {
        if (job.limitBytesPerSecond() != bytesPerSecond) {
            qmp().attempt("block-job-set-speed", Map.of("device", job.id(), "speed", bytesPerSecond));
        }
    }

    /** The new quorum has connections of its own, because two quorums cannot share a child. */
    private void widenQuorum() throws IOException, OrderFailedException {
        EngineRecord wider = engine().joinedBy(target.endpoint());

        try {
            if (!qmp().hasNode(wider.quorum())) {
                ReplicaExport.requireServed(wider.exports(), wider.sizeBytes());
                qmp().call("blockdev-add", BlockGraph.quorum(wider.quorum(), wider.members(), wider.epoch()));
            }
            BlockGraph.reopenOn(qmp(), wider.quorum(), TIMEOUT);
        } catch (QmpException e) {
            throw new OrderFailedException(
                    Log.describe(e), ReplicaExport.check(wider.exports(), wider.sizeBytes(), ReplicaExport.TIMEOUT));
        }
        update(engine -> engine.joinedBy(target.endpoint()));
    }

    private void finish() throws IOException, OrderFailedException {
        for (BlockJob job = soundJob(); !job.concluded(); job = soundJob()) {
            // Cancelling a job that is ready completes it, and leaves the engine on its source.
            if (job.ready()) {
                qmp().attempt("block-job-cancel", Map.of("device", job.id()));
            }
            qmp().awaitEvent(Duration.ofMillis(10));
        }
        flushTarget();
        update(engine -> engine.having(operation));
        tidy();
    }

    /** A mirror passes on writes but not flushes, and the client may have flushed since it was ready. */
    private void flushTarget() throws IOException, OrderFailedException {
        try {
            Nbd.flush(target.address(), target.name(), Deadline.in(TIMEOUT));
        } catch (Nbd.FlushFailedException e) {
            throw abandon(Log.describe(e), true);
        } catch (IOException e) {
            ReplicaExport.requireServed(List.of(target), engine().sizeBytes());
            throw e;
        }
    }

    private BlockJob soundJob() throws IOException, OrderFailedException {
        if (!wanted.getAsBoolean()) {
            throw new IOException("The order is no longer open.");
        }
        BlockJob job = job().orElseThrow(
                        () -> new OrderFailedException(FailureCode.LOST, "The copy for " + operation + " is gone."));
        if (job.concluded() && job.error() != null) {
            throw abandon("The copy failed: " + job.error(), true);
        }
        return job;
    }

    /** A target that is still served takes the blame for an I/O error, unless a member has reported one. */
    private OrderFailedException abandon(String detail, boolean ioError) throws IOException {
        List<Fault> faults =
                new ArrayList<>(ReplicaExport.check(List.of(target), engine().sizeBytes(), ReplicaExport.TIMEOUT));
        update(engine -> engine.copyingTo(null));
        attachment.collectFaults(false).stream()
                .filter(fault -> engine().hasMember(fault.replicaId()))
                .forEach(faults::add);
        if (faults.isEmpty() && ioError) {
            faults.add(new Fault(target.endpoint().replicaId(), Fault.Cause.IO_ERROR, detail));
        }
        tidy();
        return new OrderFailedException(detail, faults);
    }

    /** Removes what any earlier job left behind. */
    private void tidy() throws IOException {
        for (BlockJob job : jobs()) {
            qmp().attempt("job-dismiss", Map.of("id", job.id()));
        }
        qmp().attempt("blockdev-del", Map.of("node-name", BlockGraph.TARGET));
        qmp().attempt(
                        "blockdev-del",
                        Map.of("node-name", engine().quorum(engine().members().size() - 1)));
    }

    private Qmp qmp() {
        return control.qmp();
    }

    private boolean targetIsMember() {
        return engine().hasMember(target.endpoint().replicaId());
    }

    private Optional<BlockJob> job() throws IOException {
        return jobs().stream().filter(job -> job.id().equals(operation.value())).findFirst();
    }

    private List<BlockJob> jobs() throws IOException {
        return BlockJob.all(qmp(), Deadline.in(TIMEOUT));
    }

    private EngineRecord engine() {
        return attachment.record().engines().stream()
                .filter(engine -> engine.epoch().equals(target.epoch()))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("The engine has been replaced."));
    }

    private void update(UnaryOperator<EngineRecord> change) throws IOException {
        attachment.updateEngine(control, change);
    }
}
