package dev.holdfast.agent.attachment;

import static java.util.Objects.requireNonNull;

import dev.holdfast.agent.process.AgentTools;
import dev.holdfast.agent.process.Daemon;
import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.qemu.Qmp;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.mount.FrontendSocket;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * An attachment's frontend. It keeps the client's connection, and sends again what was not acknowledged when the engine is replaced.
 * It has two exports: the URI's, and a growable one for mounts.
 */
record Frontend(Attachment attachment) {
    private static final String FIXED = "top";
    private static final String GROWABLE = "growable";
    private static final Duration DRAINING = Duration.ofSeconds(30);

    /** Ten years. A request for an engine that is away must wait for the next, and never fail. */
    private static final long HOLD_SECONDS = 315_360_000;

    /** The daemon allocates a buffer for each request. Left to itself, glibc maps and unmaps every large one. */
    private static final String KEEP_BUFFERS = "export MALLOC_MMAP_THRESHOLD_=4194304 MALLOC_TRIM_THRESHOLD_=16777216";

    /** Forks it, and holds it back. It listens under a name that no client knows, until {@link #publish}. */
    Daemon hold() throws IOException {
        AttachmentPaths paths = attachment.paths;
        attachment.killFrontend();
        Files.deleteIfExists(paths.startingFrontend());
        Files.deleteIfExists(attachment.socket());
        String growable = FrontendSocket.growableExport(attachment.id());
        return Daemon.hold(
                paths.frontendLog(),
                KEEP_BUFFERS,
                List.of(
                        AgentTools.QSD,
                        "--blockdev",
                        Json.text(node(FIXED, attachment.id().value())),
                        "--blockdev",
                        Json.text(node(GROWABLE, growable)),
                        "--nbd-server",
                        "addr.type=unix,max-connections=0,addr.path=" + paths.startingFrontend(),
                        "--export",
                        Json.text(export(FIXED, attachment.id().value())),
                        "--export",
                        Json.text(export(GROWABLE, growable)),
                        "--chardev",
                        "socket,id=qmp,server=on,wait=off,path=" + paths.frontendMonitor(),
                        "--monitor",
                        "chardev=qmp"));
    }

    void awaitReady(ProcessId process) throws IOException {
        Path socket = attachment.paths.startingFrontend();
        Daemon.awaitReady(
                process,
                attachment.paths.frontendLog(),
                () -> Files.exists(socket) && Nbd.serves(socket, attachment.id().value()));
    }

    /** Returns the URI. */
    String publish() throws IOException {
        if (Files.exists(attachment.paths.startingFrontend())) {
            Files.move(attachment.paths.startingFrontend(), attachment.socket(), StandardCopyOption.ATOMIC_MOVE);
        }
        return "nbd+unix:///" + attachment.id() + "?socket=" + attachment.socket();
    }

    /** Tells mounts of the volume's size, and gives it to the URI's export unless a client is connected to that. */
    void resize(Size size) throws IOException {
        AttachmentRecord record = attachment.record();
        Size known = record.clientBytes();
        if (known == null) {
            return;
        }
        Path file = FrontendSocket.sizeFile(attachment.socket());
        String text = Long.toString(size.bytes());
        if (!Files.exists(file) || !Files.readString(file).equals(text)) {
            StateFile.writeText(file, text);
        }
        if (size.exceeds(known) && exportAfresh()) {
            attachment.update(current -> current.withFrontend(requireNonNull(record.frontend()), size));
        }
    }

    /** Returns once no request is left that an earlier engine may have given to only some replicas. */
    void drain() throws IOException {
        try (Qmp qmp = monitor()) {
            // A transaction begins by draining every node, and this one has nothing else to do.
            attachment.whileDraining(
                    () -> qmp.call("transaction", Map.of("actions", List.of()), Deadline.in(DRAINING)));
        }
    }

    /** Cuts off the clients, and returns when the requests that they had sent are on every replica. */
    void withdraw(Deadline deadline) throws IOException {
        ProcessId gate = attachment.record().gate();
        if (gate != null) {
            gate.kill();
        }
        try (Qmp qmp = monitor()) {
            qmp.withdraw(export -> true, deadline);
        }
    }

    /** QEMU fixes a size when it opens a node, and refuses to delete an export that has a client. */
    private boolean exportAfresh() throws IOException {
        try (Qmp qmp = monitor()) {
            if (!qmp.attempt("block-export-del", Map.of("id", FIXED)) && hasExport(qmp)) {
                return false;
            }
            Deadline.in(DRAINING).await("the export to end", () -> !hasExport(qmp));
            qmp.attempt("blockdev-del", Map.of("node-name", FIXED));
            qmp.call("blockdev-add", node(FIXED, attachment.id().value()));
            qmp.call("block-export-add", export(FIXED, attachment.id().value()));
            return true;
        }
    }

    private static boolean hasExport(Qmp qmp) throws IOException {
        return qmp.list("query-block-exports").stream()
                .anyMatch(export -> export.path("id").asText().equals(FIXED));
    }

    private Map<String, ?> node(String node, String export) {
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
                Map.of("type", "unix", "path", attachment.paths.engine().toString()));
    }

    private static Map<String, ?> export(String node, String name) {
        return Map.of("type", "nbd", "id", node, "node-name", node, "name", name, "writable", true);
    }

    private Qmp monitor() {
        return new Qmp(attachment.paths.frontendMonitor());
    }
}
