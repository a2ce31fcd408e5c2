package dev.holdfast.agent.attachment;

import dev.holdfast.agent.qemu.BlockJob;
import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.qemu.Qmp;
import dev.holdfast.agent.support.Log;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.mount.AttachmentMounts;
import dev.holdfast.host.mount.MountException;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Brings an attachment to rest, so that its processes can be killed without loss:
 *
 * <ol>
 *   <li>flush and shut down any file system that is mounted on it;
 *   <li>kill the gate, which holds no data and would not leave while a client is connected;
 *   <li>cancel any mirror job;
 *   <li>withdraw the frontend's export, which ends when the requests it has taken are on every replica;
 *   <li>have a flush confirmed by the engine.
 * </ol>
 */
final class AttachmentFlush {
    private static final Duration HELD = Duration.ofSeconds(5);
    private static final Duration BRIEF = Duration.ofSeconds(1);
    private static final Duration SLOW_DISK = Duration.ofSeconds(25);

    private AttachmentFlush() {}

    /** Whether there can be no write without a confirmed flush, because it was parked or never ran. */
    static boolean atRest(AttachmentRecord record) {
        return record.phase() == AttachmentRecord.Phase.PARKED
                || (record.phase() == AttachmentRecord.Phase.IDLE
                        && record.engines().isEmpty());
    }

    /** Returns whether everything written is known to be flushed. */
    static boolean run(Attachment attachment) {
        return run(attachment, written -> {});
    }

    /** {@code progress} gets how much the attachment's mounts have flushed so far. */
    static boolean run(Attachment attachment, Consumer<Size> progress) {
        AttachmentRecord record = attachment.record();
        if (atRest(record)) {
            return true;
        }
        // Without an engine, a flush would only be held.
        boolean mountsFlushed = attachment.observe().engineEpoch() != null && shutDownMounts(attachment, progress);
        try {
            Deadline deadline = Deadline.in(HELD);
            attachment.killGate();
            EngineRecord engine = record.newest()
                    .filter(newest -> newest.process().alive())
                    .orElseThrow(() -> new IOException("The engine is gone."));
            if (engine.target() != null) {
                cancelMirror(attachment, engine);
            }
            if (record.phase() == AttachmentRecord.Phase.SERVING) {
                try (Qmp frontend = new Qmp(attachment.paths.frontendMonitor())) {
                    frontend.withdraw(export -> true, deadline);
                }
            }
            flush(attachment, engine, deadline);
            return mountsFlushed;
        } catch (IOException e) {
            Log.info(attachment.id() + " was not flushed: " + Log.describe(e));
            return false;
        }
    }

    private static boolean shutDownMounts(Attachment attachment, Consumer<Size> progress) {
        try {
            new AttachmentMounts(attachment.id()).shutDown(progress);
        } catch (MountException e) {
            Log.info("What is mounted on " + attachment.id() + " may lose writes: " + e.getMessage());
            return false;
        }
        if (AttachmentMounts.haveLostWrites(attachment.paths.gate())) {
            Log.info("An earlier mount of " + attachment.id() + " ended without a flush.");
            return false;
        }
        return true;
    }

    /** A job with a hung target never ends. Unless it holds a client's write, the flush can be confirmed all the same. */
    private static void cancelMirror(Attachment attachment, EngineRecord engine) {
        Deadline deadline = Deadline.in(BRIEF);
        try (Qmp qmp = new Qmp(attachment.paths.engineMonitor(engine.epoch()))) {
            for (BlockJob job : BlockJob.all(qmp, deadline)) {
                if (!job.concluded()) {
                    qmp.call("block-job-cancel", Map.of("device", job.id(), "force", true), deadline);
                }
            }
            deadline.await(
                    "the copy to end",
                    () -> BlockJob.all(qmp, deadline).stream().allMatch(BlockJob::concluded));
        } catch (IOException e) {
            Log.info("The copy on " + attachment.id() + " was not cancelled: " + Log.describe(e));
        }
    }

    /** A flush that is late while everything answers is not held, only large, and is given longer. */
    private static void flush(Attachment attachment, EngineRecord engine, Deadline deadline) throws IOException {
        Path socket = attachment.paths.engine();
        String export = attachment.id().value();
        try {
            Nbd.flush(Nbd.Peer.at(socket), export, deadline);
        } catch (SocketTimeoutException e) {
            if (!ReplicaExport.check(engine.copyingTo(null).exports(), engine.sizeBytes(), BRIEF)
                            .isEmpty()
                    || !Nbd.serves(socket, export)) {
                throw e;
            }
            Nbd.flush(Nbd.Peer.at(socket), export, Deadline.in(SLOW_DISK));
        }
    }
}
