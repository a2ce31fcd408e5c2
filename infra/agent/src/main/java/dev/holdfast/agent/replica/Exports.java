package dev.holdfast.agent.replica;

import dev.holdfast.agent.qemu.HungNotice;
import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.qemu.Qmp;
import dev.holdfast.agent.support.Deadline;
import dev.holdfast.agent.support.Log;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.value.Epoch;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What one replica server process has open and serves. The process itself is asked each time, so a restarted agent
 * knows all that the last one did. A replica's block node is named by its ID.
 */
public final class Exports implements Closeable {
    private static final Duration DRAINING = Duration.ofSeconds(30);
    private static final String NOTHING = "nothing";

    private final ReplicaServer.Note server;
    private final Qmp qmp;

    /** Unknown at first, since an earlier agent may have left notices. */
    private volatile @Nullable Set<ReplicaId> hung;

    Exports(ReplicaServer.Note server, Qmp qmp) {
        this.server = server;
        this.qmp = qmp;
    }

    ReplicaServer.Note server() {
        return server;
    }

    Endpoint endpointOf(ReplicaId replica) {
        return new Endpoint(replica, server.host(), server.port(), server.tls(), null);
    }

    boolean answers() {
        try {
            Nbd.exports(address(), Deadline.in(Duration.ofSeconds(1)));
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    boolean holdsNothing() throws IOException {
        return qmp.list("query-named-block-nodes").stream()
                .allMatch(node -> node.path("node-name").asText().equals(NOTHING));
    }

    boolean isOpen(ReplicaId replica) throws IOException {
        return qmp.hasNode(replica.value());
    }

    Optional<Epoch> servedEpoch(ReplicaId replica) throws IOException {
        String prefix = replica + "-e";
        return qmp.list("query-block-exports").stream()
                .filter(export -> !export.path("shutting-down").asBoolean())
                .map(export -> export.path("id").asText())
                .filter(name -> name.startsWith(prefix))
                .map(name -> new Epoch(Long.parseLong(name.substring(prefix.length()))))
                .findFirst();
    }

    void open(ReplicaId replica, Path layer) throws IOException {
        Map<String, ?> file = Map.of("driver", "file", "filename", layer.toString(), "discard", "unmap");
        qmp.call(
                "blockdev-add",
                Map.of("driver", "qcow2", "node-name", replica.value(), "discard", "unmap", "file", file));
    }

    void serve(ReplicaId replica, Epoch epoch) throws IOException {
        add(replica, Endpoint.exportName(replica, epoch), true);
    }

    /** Once this returns, no request of the old export's clients is still on its way to the disk. */
    void withdraw(ReplicaId replica) throws IOException {
        withdraw(replica, Deadline.in(DRAINING));
    }

    /** Withdraws the export, and has the flush confirmed through a read-only one that no engine knows. */
    void flush(ReplicaId replica, Deadline deadline) throws IOException {
        withdraw(replica, deadline);
        String name = "flush-" + replica;
        add(replica, name, false);
        Nbd.flush(address(), name, deadline);
    }

    /** Flushes through the export that is served, if there is one. It only saves time later, so a failure is left for then. */
    void flushInPlace(ReplicaId replica) throws IOException {
        Optional<Epoch> epoch = servedEpoch(replica);
        try {
            if (epoch.isPresent()) {
                Nbd.flush(address(), Endpoint.exportName(replica, epoch.get()), Deadline.in(DRAINING));
            }
        } catch (IOException e) {
            Log.info(replica + " was not flushed ahead of its move: " + Log.describe(e));
        }
    }

    /** Closing flushes, and holds up every other replica while it does. So a request does the flushing first. */
    void discard(ReplicaId replica) throws IOException {
        try {
            flush(replica, Deadline.in(DRAINING));
        } catch (Nbd.FlushFailedException e) {
            // Its data is not wanted.
        }
        closeReplica(replica);
    }

    boolean isHung(ReplicaId replica) {
        Set<ReplicaId> known = hung;
        return known != null && known.contains(replica);
    }

    /** Lists a {@link HungNotice} for each of these replicas, and for no other. */
    void announceHung(Set<ReplicaId> replicas) throws IOException {
        if (replicas.equals(hung)) {
            return;
        }
        Set<String> notices = replicas.stream().map(HungNotice::about).collect(Collectors.toSet());
        qmp.attempt("blockdev-add", Map.of("driver", "null-co", "node-name", NOTHING, "size", 0));
        for (String name : notices) {
            qmp.attempt("block-export-add", Map.of("type", "nbd", "id", name, "name", name, "node-name", NOTHING));
        }
        qmp.withdraw(
                export -> export.path("node-name").asText().equals(NOTHING)
                        && !notices.contains(export.path("id").asText()),
                Deadline.in(DRAINING));
        boolean news = hung != null || !replicas.isEmpty();
        hung = Set.copyOf(replicas);
        if (news) {
            Log.info(replicas.isEmpty() ? "No disk hangs any more." : "The disk hangs under " + replicas + ".");
        }
    }

    void closeReplica(ReplicaId replica) throws IOException {
        withdraw(replica);
        qmp.call("blockdev-del", Map.of("node-name", replica.value()), Deadline.in(DRAINING));
    }

    @Override
    public void close() throws IOException {
        qmp.close();
    }

    private void withdraw(ReplicaId replica, Deadline deadline) throws IOException {
        qmp.withdraw(export -> export.path("node-name").asText().equals(replica.value()), deadline);
    }

    private void add(ReplicaId replica, String name, boolean writable) throws IOException {
        qmp.call(
                "block-export-add",
                Map.of("type", "nbd", "id", name, "name", name, "node-name", replica.value(), "writable", writable));
    }

    private Nbd.Peer address() {
        return new Nbd.Peer(new InetSocketAddress(server.host(), server.port()), server.encrypts());
    }
}
