package dev.holdfast.agent.attachment;

import dev.holdfast.agent.engine.EngineProcess;
import dev.holdfast.agent.engine.EngineProcesses;
import dev.holdfast.agent.fence.Observed;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.agent.support.Log;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.order.Drops;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.volume.Limits;
import dev.holdfast.engine.control.Call;
import dev.holdfast.engine.control.Reply;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/** One attachment on this node: its record, kept in step with the disk, and its part of the engine. */
final class Attachment {
    /** Held while it is started or stopped, when what the watcher would see means nothing. */
    final ReentrantLock changing = new ReentrantLock();

    final AttachmentPaths paths;
    final Frontends frontends = new Frontends(this);
    private final EngineProcesses engines;
    private final AtomicInteger drains = new AtomicInteger();
    private volatile AttachmentRecord record;
    private volatile boolean stopping;
    private volatile @Nullable Long heldSinceNanos;

    Attachment(AttachmentPaths paths, AttachmentRecord record, EngineProcesses engines) {
        this.paths = paths;
        this.record = record;
        this.engines = engines;
    }

    AttachmentRecord record() {
        return record;
    }

    AttachmentId id() {
        return record.attachmentId();
    }

    /** Where its client connects. */
    Path socket() {
        return paths.sockets().resolve(record.socketName());
    }

    synchronized void update(UnaryOperator<AttachmentRecord> change) throws IOException {
        AttachmentRecord next = change.apply(record);
        if (!next.equals(record)) {
            StateFile.write(paths.record(), next);
            record = next;
        }
    }

    Observed observe() {
        AttachmentRecord now = record;
        boolean frontendLost = now.phase() == AttachmentRecord.Phase.SERVING
                && (now.frontend() == null || !now.frontProcesses().allMatch(ProcessId::alive));
        if (frontendLost && !now.equals(record)) {
            // An older frontend may have been stopped since the record was read.
            return observe();
        }
        return Observed.attachment(
                now.newest()
                        .filter(engine -> engine.process().alive())
                        .map(EngineRecord::epoch)
                        .orElse(null),
                frontendLost);
    }

    /** The one that has its newest epoch. */
    Optional<EngineProcess> engine() {
        return record.newest().flatMap(newest -> engines.find(newest.process()));
    }

    /** What the engine last said of its newest epoch. */
    Optional<Reply.Status> status() {
        Epoch newest = record.newest().map(EngineRecord::epoch).orElse(null);
        return engine().map(engine -> engine.statuses().get(id()))
                .filter(status -> Objects.equals(status.epoch(), newest));
    }

    /** Asks the engine afresh, and stores any damage. Empty if it cannot say. */
    Optional<Reply.Status> inspect() throws IOException {
        Optional<Reply.Status> status =
                engine().flatMap(engine -> ask(engine, new Call.Inspect(id()), Reply.Status.class));
        note(status.map(found -> found.health().damage()).orElse(List.of()));
        return status;
    }

    /** Has the engine drop no more replicas, and stores those that it has. Empty if it has ended without saying. */
    Optional<Drops> revokePermit() throws IOException {
        EngineRecord newest = record.newest().orElse(null);
        if (newest == null || newest.drops() != null) {
            return Optional.ofNullable(newest).map(EngineRecord::drops);
        }
        Optional<Drops> drops = engine().flatMap(engine -> ask(engine, new Call.Revoke(id()), Reply.Revoked.class))
                .map(Reply.Revoked::drops);
        if (drops.isPresent()) {
            update(current -> current.newest()
                    .filter(engine -> engine.epoch().equals(newest.epoch()))
                    .map(engine -> current.with(engine.revoked(drops.get())))
                    .orElse(current));
        }
        return drops;
    }

    /** Tells a new engine when the frontends have sent again all that its predecessor left unanswered. */
    void confirmResend() throws IOException {
        EngineProcess engine = engine().orElse(null);
        if (engine != null
                && !stopping
                && record.engines().size() == 1
                && status().filter(status ->
                                status.awaitsResend() && status.health().isSound())
                        .isPresent()) {
            frontends.drain();
            engine.call(new Call.Resent(id()), Reply.Done.class, EngineProcess.BRIEF);
        }
    }

    void note(List<Fault> damage) throws IOException {
        update(current -> current.damaged(damage));
    }

    /** Whether its I/O has been held for that long. The first call begins the wait. Without a client there is nothing to wait for. */
    boolean hasBeenHeld(Duration time) {
        long since = Objects.requireNonNullElse(heldSinceNanos, System.nanoTime());
        heldSinceNanos = since;
        return record.phase() != AttachmentRecord.Phase.SERVING || System.nanoTime() - since >= time.toNanos();
    }

    void endHold() {
        heldSinceNanos = null;
    }

    /** Lifts its limits meanwhile, since whoever waits for its requests to end has a deadline. */
    void whileDraining(IORunnable work) throws IOException {
        drains.incrementAndGet();
        try {
            engine().ifPresent(engine -> ask(engine, new Call.Limit(id(), Limits.NONE), Reply.Done.class));
            work.run();
        } finally {
            drains.decrementAndGet();
        }
    }

    /** Without it, a resync or a catch-up goes by whole regions. */
    void rest() {
        engine().ifPresent(engine -> ask(engine, new Call.Rest(id()), Reply.Done.class));
    }

    boolean isDraining() {
        return drains.get() > 0;
    }

    void markStopping() {
        stopping = true;
    }

    boolean isStopping() {
        return stopping;
    }

    /** Once the frontends are dead, no client gets another answer, even if the engine is too far gone to let go. */
    void end() throws IOException {
        frontends.kill();
        revokePermit();
        leaveEnginesBut(null);
    }

    /** Has every other engine drop it, and stores what those have seen. An engine of 0.3.0 serves nothing else, and is killed. */
    void leaveEnginesBut(@Nullable EngineProcess kept) throws IOException {
        for (EngineRecord used : record.engines()) {
            if (engines.find(used.process()).isEmpty()) {
                used.process().kill();
            }
        }
        for (EngineProcess engine : engines.running()) {
            Optional<Reply.Damage> damage =
                    engine.equals(kept) ? Optional.empty() : ask(engine, new Call.Close(id()), Reply.Damage.class);
            if (damage.isPresent()) {
                note(damage.get().faults());
            }
        }
    }

    private <R extends Reply> Optional<R> ask(EngineProcess engine, Call call, Class<R> type) {
        try {
            return Optional.of(engine.call(call, type, EngineProcess.BRIEF));
        } catch (IOException e) {
            Log.info("The engine did not answer about " + id() + ": " + Log.describe(e));
            return Optional.empty();
        }
    }
}
