package dev.holdfast.agent.attachment;

import dev.holdfast.agent.fence.Observed;
import dev.holdfast.agent.qemu.Qmp;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One attachment on this node: its record, kept in step with the disk, and the agent's hold on its engine. */
final class Attachment {
    /** The newest engine's monitor, and the right to run a mirror job through it. */
    record Control(Qmp qmp, ReentrantLock mirroring) {}

    /** Held while processes are started or stopped, when what the watcher would see means nothing. */
    final ReentrantLock changing = new ReentrantLock();

    final AttachmentPaths paths;

    private final Map<Epoch, ErrorLog> errorLogs = new HashMap<>();
    private final ReadRetryDetector readRetries;
    private volatile AttachmentRecord record;
    private volatile boolean stopping;
    private @Nullable Control control;

    Attachment(AttachmentPaths paths, AttachmentRecord record) {
        this.paths = paths;
        this.record = record;
        this.readRetries = new ReadRetryDetector(paths.log("engine"));
    }

    AttachmentRecord record() {
        return record;
    }

    AttachmentId id() {
        return record.attachmentId();
    }

    synchronized void update(UnaryOperator<AttachmentRecord> change) throws IOException {
        AttachmentRecord next = change.apply(record);
        if (!next.equals(record)) {
            StateFile.write(paths.record(), next);
            record = next;
        }
    }

    /** Changes the newest engine's record, unless the caller has been pre-empted. */
    synchronized void updateEngine(Control holder, UnaryOperator<EngineRecord> change) throws IOException {
        if (holder.qmp().isClosed()) {
            throw new IOException("A later order has taken the engine.");
        }
        update(current -> current.with(change.apply(current.newest().orElseThrow())));
    }

    Observed observe() {
        AttachmentRecord now = record;
        boolean frontendLost =
                now.phase() == AttachmentRecord.Phase.SERVING && !(alive(now.frontend()) && alive(now.gate()));
        return Observed.attachment(
                now.newest()
                        .filter(engine -> engine.process().alive())
                        .map(EngineRecord::epoch)
                        .orElse(null),
                frontendLost);
    }

    synchronized Control control() {
        if (control == null) {
            control = new Control(
                    new Qmp(paths.engineMonitor(record.newest().orElseThrow().epoch())), new ReentrantLock());
        }
        return control;
    }

    /** Fails whatever copy, splice or resync is driving the engine, even one that waits on a hung daemon. */
    synchronized void preempt() throws IOException {
        if (control != null) {
            control.qmp().close();
            control = null;
        }
    }

    void markStopping() {
        stopping = true;
    }

    boolean isStopping() {
        return stopping;
    }

    /** Reads what the engines have logged, and stores any new fault. A {@code last} look waits for no more reports. */
    synchronized List<Fault> collectFaults(boolean last) throws IOException {
        errorLogs
                .keySet()
                .retainAll(record.engines().stream().map(EngineRecord::epoch).toList());
        for (EngineRecord engine : record.engines()) {
            List<ReplicaId> members =
                    engine.members().stream().map(Endpoint::replicaId).toList();
            ErrorLog log = errorLogs.computeIfAbsent(engine.epoch(), epoch -> new ErrorLog(paths.eventsOut(epoch)));
            List<Fault> found = log.faults(members, last ? Instant.MAX : Instant.now());
            update(current -> (log.allWereFull() ? current.tornApart() : current).withFaults(found));
        }
        List<Fault> unreadable = readRetries.faults(record.engines().stream()
                .flatMap(engine -> engine.exports().stream())
                .toList());
        update(current -> current.withFaults(unreadable));
        return record.faults();
    }

    /** Whether a write has met a full disk, even if it is too early to say which replicas that counts against. */
    synchronized boolean hasRunOutOfSpace() {
        return record.torn() || errorLogs.values().stream().anyMatch(ErrorLog::suspectsAny);
    }

    /** For when its engines are dead and their faults have been collected. */
    synchronized void discardEvents() throws IOException {
        EventFile.deleteAllIn(paths.files());
    }

    void killGate() throws IOException {
        kill(record.gate());
    }

    /** The gate goes first, so that it cannot retry against a chain that is half gone. */
    void killFrontend() throws IOException {
        killGate();
        kill(record.frontend());
    }

    void killAll() throws IOException {
        killFrontend();
        for (EngineRecord engine : record.engines()) {
            engine.process().kill();
        }
    }

    private static void kill(@Nullable ProcessId process) throws IOException {
        if (process != null) {
            process.kill();
        }
    }

    private static boolean alive(@Nullable ProcessId process) {
        return process != null && process.alive();
    }
}
