package dev.holdfast.agent.attachment;

import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.process.AgentTools;
import dev.holdfast.agent.process.Daemon;
import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.qemu.Qmp;
import dev.holdfast.agent.support.Log;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.mount.FrontendSocket;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * One of an attachment's {@link Frontends}. It keeps its clients' connections, and sends again what was not acknowledged when the engine is
 * replaced. It has two exports: the URI's, and a growable one for mounts.
 */
record Frontend(Attachment attachment, FrontendRecord record) {
    private static final String FIXED = "top";
    private static final String GROWABLE = "growable";
    private static final Duration DRAINING = Duration.ofSeconds(30);

    /** Ten years. A request for an engine that is away must wait for the next, and never fail. */
    private static final long HOLD_SECONDS = 315_360_000;

    /** The daemon allocates a buffer for each request. Left to itself, glibc maps and unmaps every large one. */
    private static final String KEEP_BUFFERS = "export MALLOC_MMAP_THRESHOLD_=4194304 MALLOC_TRIM_THRESHOLD_=16777216";

    /** It listens under a name that no client knows. If the agent dies before it has recorded the process, the next agent ends it. */
    static Frontend start(Attachment attachment, Size size) throws IOException, OrderFailedException {
        Path socket = attachment.paths.frontendSocket(size);
        Path log = attachment.paths.frontendLog();
        Files.deleteIfExists(socket);
        try (Daemon daemon = Daemon.hold(log, KEEP_BUFFERS, command(attachment, size))) {
            Frontend frontend = new Frontend(attachment, new FrontendRecord(daemon.id(), size));
            try {
                daemon.release();
                Daemon.awaitReady(
                        daemon.id(),
                        log,
                        () -> Files.exists(socket)
                                && Nbd.serves(socket, attachment.id().value()));
            } catch (IOException e) {
                frontend.end();
                throw new OrderFailedException("The frontend did not start. " + Log.describe(e));
            }
            return frontend;
        }
    }

    Path socket() {
        Size size = record.sizeBytes();
        return size == null ? attachment.socket() : attachment.paths.frontendSocket(size);
    }

    /** Whether the URI leads to it. */
    boolean isPublished() throws IOException {
        return Files.exists(attachment.socket()) && Files.isSameFile(attachment.socket(), socket());
    }

    /** In one step, so that a client which connects meanwhile reaches this frontend or the one before. */
    void publish() throws IOException {
        Path draft = attachment.paths.sockets().resolve("nbd.new");
        Files.deleteIfExists(draft);
        Files.move(Files.createLink(draft, socket()), attachment.socket(), StandardCopyOption.ATOMIC_MOVE);
    }

    void drain() throws IOException {
        try (Qmp qmp = monitor()) {
            // A transaction begins by draining every node, and this one has nothing else to do.
            qmp.call("transaction", Map.of("actions", List.of()), Deadline.in(DRAINING));
        }
    }

    void withdraw(Deadline deadline) throws IOException {
        try (Qmp qmp = monitor()) {
            qmp.withdraw(export -> true, deadline);
        }
    }

    /** Returns whether no export is left. QEMU refuses to delete one that has a client, or a request of a former client. */
    boolean withdrawUnused() throws IOException {
        try (Qmp qmp = monitor()) {
            for (String export : List.of(FIXED, GROWABLE)) {
                qmp.attempt("block-export-del", Map.of("id", export));
            }
            return qmp.list("query-block-exports").isEmpty();
        }
    }

    void end() throws IOException {
        record.process().kill();
        Files.deleteIfExists(socket());
        Files.deleteIfExists(attachment.paths.frontendMonitor(record.sizeBytes()));
    }

    private static List<String> command(Attachment attachment, Size size) {
        AttachmentPaths paths = attachment.paths;
        String fixed = attachment.id().value();
        String growable = FrontendSocket.growableExport(attachment.id());
        return List.of(
                AgentTools.QSD,
                "--blockdev",
                Json.text(node(paths, FIXED, fixed)),
                "--blockdev",
                Json.text(node(paths, GROWABLE, growable)),
                "--nbd-server",
                "addr.type=unix,max-connections=0,addr.path=" + paths.frontendSocket(size),
                "--export",
                Json.text(export(FIXED, fixed)),
                "--export",
                Json.text(export(GROWABLE, growable)),
                "--chardev",
                "socket,id=qmp,server=on,wait=off,path=" + paths.frontendMonitor(size),
                "--monitor",
                "chardev=qmp");
    }

    private static Map<String, ?> node(AttachmentPaths paths, String node, String export) {
        return Map.of(
                "driver",
                "nbd",
                "node-name",
                node,
                "export",
                export,
                "reconnect-delay",
                HOLD_SECONDS,
                "discard",
                "unmap",
                "server",
                Map.of("type", "unix", "path", paths.engine().toString()));
    }

    private static Map<String, ?> export(String node, String name) {
        return Map.of("type", "nbd", "id", node, "node-name", node, "name", name, "writable", true);
    }

    private Qmp monitor() {
        return new Qmp(attachment.paths.frontendMonitor(record.sizeBytes()));
    }
}
