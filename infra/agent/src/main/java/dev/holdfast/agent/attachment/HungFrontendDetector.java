package dev.holdfast.agent.attachment;

import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Finds the frontends that are alive but answer nothing. The price of a mistake is the client's connection, so it takes its time. */
final class HungFrontendDetector {
    private static final Duration PAUSE = Duration.ofSeconds(5);
    private static final int MISSES = 5;

    private final Map<AttachmentId, Probe> probes = new HashMap<>();

    /**
     * Goes by the handshakes so far, and starts the next in the background when it is due. A frontend that is not {@code idle} may be
     * waiting for its requests to end, and answers nothing meanwhile.
     */
    boolean isHung(Attachment attachment, boolean idle) {
        return probes.computeIfAbsent(attachment.id(), unused -> new Probe()).isHung(attachment.frontends, idle);
    }

    void forgetAllBut(Collection<AttachmentId> attachments) {
        probes.keySet().retainAll(attachments);
    }

    private static final class Probe {
        private CompletableFuture<Boolean> missed = CompletableFuture.completedFuture(false);
        private Deadline due = Deadline.in(PAUSE);
        private int misses;

        boolean isHung(Frontends frontends, boolean idle) {
            if (due.passed() && missed.isDone()) {
                misses = idle && missed.join() ? misses + 1 : 0;
                missed = CompletableFuture.supplyAsync(
                        () -> frontends.all().stream().map(Frontend::socket).anyMatch(Probe::isSilent),
                        Threads.spare());
                due = Deadline.in(PAUSE);
            }
            return misses >= MISSES;
        }

        private static boolean isSilent(Path socket) {
            try {
                Nbd.exports(Nbd.Peer.at(socket), Deadline.in(PAUSE));
                return false;
            } catch (IOException e) {
                // The backlog of one that has long been silent is full.
                return e instanceof SocketTimeoutException
                        || String.valueOf(e.getMessage()).contains("temporarily unavailable");
            }
        }
    }
}
