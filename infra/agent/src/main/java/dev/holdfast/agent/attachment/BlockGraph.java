package dev.holdfast.agent.attachment;

import dev.holdfast.agent.process.AgentTools;
import dev.holdfast.agent.qemu.NbdTls;
import dev.holdfast.agent.qemu.Qmp;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The block nodes and command lines of an attachment's processes. */
final class BlockGraph {
    static final String TOP = "top";
    static final String TARGET = "target";
    static final String FIRST_SERIES = "q";

    /** Ten years. A request for a replica or engine that is away must wait for its replacement, and never fail. */
    private static final long HOLD_SECONDS = 315_360_000;

    private BlockGraph() {}

    static boolean isNodeOf(String node, ReplicaId replica) {
        return node.endsWith("-" + replica);
    }

    /** Every member must take every write. Any lower threshold acknowledges writes that a replica has missed. */
    static Map<String, ?> quorum(String name, List<Endpoint> members, Epoch epoch) {
        List<Map<String, ?>> children = new ArrayList<>();
        members.forEach(member ->
                children.add(nbd(name + "-" + member.replicaId(), new ReplicaExport(member, epoch), HOLD_SECONDS)));
        return Map.of(
                "driver",
                "quorum",
                "node-name",
                name,
                "vote-threshold",
                members.size(),
                "read-pattern",
                "fifo",
                "discard",
                "unmap",
                "children",
                children);
    }

    /** What the engine exports. It is there so that the quorum beneath it can be swapped. */
    private static Map<String, ?> top(String quorum) {
        return Map.of("driver", "raw", "node-name", TOP, "file", quorum, "discard", "unmap");
    }

    /** It does not reconnect, so that a dead target fails the copy and holds no I/O. */
    static Map<String, ?> target(ReplicaExport export) {
        return nbd(TARGET, export, 0);
    }

    static List<String> engine(Order.StartEngine order, AttachmentPaths paths) throws IOException {
        Epoch epoch = order.epoch();
        String quorum = FIRST_SERIES + order.replicas().size();
        List<String> command = daemon(
                List.of(quorum(quorum, order.replicas(), epoch), top(quorum)),
                order.attachmentId(),
                paths.startingEngine(epoch),
                paths.engineMonitor(epoch));
        command.addAll(
                List.of("--chardev", "pipe,id=events,path=" + paths.eventsName(epoch), "--monitor", "chardev=events"));
        command.addAll(ReadRetryDetector.TRACING);
        // The daemon acts on its arguments in order, and the replicas need the key.
        command.addAll(1, NbdTls.arguments(order.replicas()));
        return command;
    }

    /**
     * Sets up the engine's second monitor, which writes its events to a file whether or not an agent is running. A
     * monitor is silent until it is greeted and falls silent at the end of its input, hence the FIFO.
     */
    static String enginePrelude(Epoch epoch, AttachmentPaths paths) {
        return """
                events=%s
                mkfifo $events.in
                : >$events.out
                exec 3<>$events.in
                echo '{"execute":"qmp_capabilities"}' >&3
                """.formatted(paths.eventsName(epoch));
    }

    static List<String> frontend(AttachmentId attachment, AttachmentPaths paths) {
        Map<String, ?> engine = Map.of("type", "unix", "path", paths.engine().toString());
        Map<String, ?> export = Map.of("driver", "nbd", "server", engine, "export", attachment.value());
        return daemon(List.of(nbd(TOP, export, HOLD_SECONDS)), attachment, paths.frontend(), paths.frontendMonitor());
    }

    /**
     * nbdkit 1.32 asks the kernel for a SIGTERM when the thread that started it ends, even without {@code
     * --exit-with-parent}, and then fails every request. The gate must outlive the agent, so it never sees that signal.
     */
    static List<String> gate(AttachmentId attachment, AttachmentPaths paths) {
        return List.of(
                "env",
                "--block-signal=TERM",
                "nbdkit",
                "--foreground",
                "--unix",
                paths.startingGate().toString(),
                "--filter=retry-request",
                "nbd",
                "socket=" + paths.frontend(),
                "export=" + attachment,
                "retry-request-retries=30",
                "retry-request-delay=1");
    }

    private static List<String> daemon(List<Map<String, ?>> nodes, AttachmentId attachment, Path socket, Path monitor) {
        List<String> command = new ArrayList<>(List.of(AgentTools.QSD));
        nodes.forEach(node -> command.addAll(List.of("--blockdev", Json.text(node))));
        command.addAll(List.of(
                "--nbd-server", "addr.type=unix,max-connections=0,addr.path=" + socket,
                "--export", "type=nbd,id=volume,writable=on,node-name=" + TOP + ",name=" + attachment,
                "--chardev", "socket,id=qmp,server=on,wait=off,path=" + monitor,
                "--monitor", "chardev=qmp"));
        return command;
    }

    private static Map<String, ?> nbd(String node, ReplicaExport export, long reconnectSeconds) {
        return nbd(node, NbdTls.blockdev(export.endpoint(), export.name()), reconnectSeconds);
    }

    private static Map<String, ?> nbd(String node, Map<String, ?> export, long reconnectSeconds) {
        Map<String, Object> options = new HashMap<>(export);
        options.putAll(Map.of("node-name", node, "reconnect-delay", reconnectSeconds, "discard", "unmap"));
        return options;
    }

    /** Puts that quorum under the engine's export. QEMU drains and flushes first. */
    static void reopenOn(Qmp qmp, String quorum, Duration timeout) throws IOException {
        qmp.call("blockdev-reopen", Map.of("options", List.of(top(quorum))), Deadline.in(timeout));
    }
}
