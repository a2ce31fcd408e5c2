package dev.holdfast.agent.attachment;

import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Finds the engines that are alive but answer nothing. One that only holds I/O for a replica still answers a handshake. */
final class HungEngineDetector {
    private static final Duration PAUSE = Duration.ofSeconds(1);
    private static final Duration TIMEOUT = Duration.ofSeconds(2);
    private static final int MISSES = 3;

    /** For an engine that is short of processor time, or whose copy makes it wait for every request in flight. */
    private static final int MISSES_WHEN_BUSY = 15;

    private final Map<ProcessId, Probe> probes = new HashMap<>();

    /** Goes by the handshakes so far, and starts the next in the background when it is due. */
    boolean isHung(EngineRecord engine, Path socket) {
        return probes.computeIfAbsent(engine.process(), unused -> new Probe()).isHung(engine, socket);
    }

    void forgetTheDead() {
        probes.keySet().removeIf(process -> !process.alive());
    }

    private static final class Probe {
        private CompletableFuture<Boolean> missed = CompletableFuture.completedFuture(false);
        private Deadline due = Deadline.in(PAUSE);
        private int misses;
        private boolean hung;

        boolean isHung(EngineRecord engine, Path socket) {
            if (due.passed() && missed.isDone()) {
                misses = missed.join() ? misses + 1 : 0;
                boolean busy = misses > 0 && isBusy(engine);
                hung = misses >= (busy && !hung ? MISSES_WHEN_BUSY : MISSES);
                missed = CompletableFuture.supplyAsync(() -> isSilent(socket), Threads.spare());
                due = Deadline.in(PAUSE);
            }
            return hung;
        }

        private static boolean isBusy(EngineRecord engine) {
            char state = engine.process().state();
            return state == 'R' || (state != 'T' && engine.target() != null);
        }

        private static boolean isSilent(Path socket) {
            try {
                Nbd.exports(Nbd.Peer.at(socket), Deadline.in(TIMEOUT));
                return false;
            } catch (IOException e) {
                // There is no socket while an engine starts, and a full backlog when one has long been silent.
                return e instanceof SocketTimeoutException
                        || String.valueOf(e.getMessage()).contains("temporarily unavailable");
            }
        }
    }
}
