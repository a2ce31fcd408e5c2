package dev.holdfast.agent.attachment;

import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.support.Log;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.control.Reply;
import dev.holdfast.engine.replication.Health;
import dev.holdfast.host.mount.AttachmentMounts;
import dev.holdfast.host.mount.MountException;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Brings an attachment to rest, so that it can be ended without loss:
 *
 * <ol>
 *   <li>flush and shut down any file system that is mounted on it;
 *   <li>withdraw the frontend's exports, which end when the requests that they have taken are on every replica;
 *   <li>have a flush confirmed by the engine.
 * </ol>
 */
final class AttachmentFlush {
    private static final Duration HELD = Duration.ofSeconds(5);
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
        if (atRest(attachment.record())) {
            return true;
        }
        AtomicBoolean mountsFlushed = new AtomicBoolean();
        try {
            if (attachment.observe().engineEpoch() == null) {
                throw new IOException("The engine is gone.");
            }
            attachment.whileDraining(() -> {
                mountsFlushed.set(shutDownMounts(attachment, progress));
                Deadline deadline = Deadline.in(HELD);
                if (attachment.record().phase() == AttachmentRecord.Phase.SERVING) {
                    attachment.frontends.withdraw(deadline);
                }
                flush(attachment, deadline);
                attachment.rest();
            });
            attachment.inspect();
            return mountsFlushed.get();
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
        if (AttachmentMounts.haveLostWrites(attachment.socket())) {
            Log.info("An earlier mount of " + attachment.id() + " ended without a flush.");
            return false;
        }
        return true;
    }

    /** A flush that is late while everything answers is not held, only large, and is given longer. */
    private static void flush(Attachment attachment, Deadline deadline) throws IOException {
        Nbd.Peer engine = Nbd.Peer.at(attachment.paths.engine());
        try {
            Nbd.flush(engine, attachment.id().value(), deadline);
        } catch (SocketTimeoutException e) {
            if (attachment
                    .inspect()
                    .map(Reply.Status::health)
                    .filter(Health::isSound)
                    .isEmpty()) {
                throw e;
            }
            Nbd.flush(engine, attachment.id().value(), Deadline.in(SLOW_DISK));
        }
    }
}
