package dev.holdfast.agent.replica;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.agent.keys.KeyFiles;
import dev.holdfast.agent.qemu.BlockJob;
import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.qemu.Qmp;
import dev.holdfast.agent.qemu.QmpException;
import dev.holdfast.agent.support.Log;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.host.process.Deadline;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What one replica server process has open and serves. The process itself is asked each time, so a restarted agent
 * knows all that the last one did. {@link LayerChain} names a replica's block nodes.
 */
public final class NbdExports implements Closeable {
    private static final Duration DRAINING = Duration.ofSeconds(30);

    /** An empty node that 0.3.0 gave every replica server. */
    private static final String NOTHING = "nothing";

    private final ReplicaServer.ServerRecord server;
    private final Qmp qmp;
    private final KeyFiles keys;

    NbdExports(ReplicaServer.ServerRecord server, Qmp qmp, KeyFiles keys) {
        this.keys = keys;
        this.server = server;
        this.qmp = qmp;
    }

    ReplicaServer.ServerRecord server() {
        return server;
    }

    Endpoint endpointOf(ReplicaId replica) {
        return new Endpoint(replica, server.host(), server.port(), server.tls(), null, keys.node());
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
        return qmp.nodes().stream().allMatch(NOTHING::equals);
    }

    boolean isOpen(ReplicaId replica) throws IOException {
        return qmp.hasNode(replica.value()) || isLayered(replica);
    }

    Qmp qmp() {
        return qmp;
    }

    Optional<Epoch> servedEpoch(ReplicaId replica) throws IOException {
        String prefix = replica + "-e";
        return qmp.list("query-block-exports").stream()
                .filter(export -> !export.path("shutting-down").asBoolean())
                .filter(export -> !export.path("node-name").asText().equals(stateNode(replica)))
                .map(export -> export.path("id").asText())
                .filter(name -> name.startsWith(prefix))
                .map(name -> epochOf(replica, name))
                .findFirst();
    }

    /** Whether an engine before that epoch may still have a request land on the replica. */
    boolean servesBefore(ReplicaId replica, Epoch epoch) throws IOException {
        return names().filter(name -> name.startsWith(replica + "-e"))
                .anyMatch(name -> epochOf(replica, name).isBefore(epoch));
    }

    private static Epoch epochOf(ReplicaId replica, String export) {
        return new Epoch(
                Long.parseLong(export.substring((replica + "-e").length()).replaceFirst("-.*", "")));
    }

    /** Opens the layers that are not open yet. */
    void open(LayerChain chain) throws IOException {
        if (!chain.isPlain()) {
            qmp.attempt(
                    "blockdev-add",
                    Map.of("driver", "null-co", "node-name", LayerChain.markOf(chain.replica()), "size", 0));
        }
        chain.addNodes(qmp, chain::node);
    }

    /** After the last epoch's exports are gone. The file is opened anew, since it may have been replaced. */
    void serveState(LayerChain chain, Epoch epoch) throws IOException {
        StateRecordFile file = new StateRecordFile(chain.directory());
        closeState(chain.replica());
        file.ensure(epoch);
        Files.deleteIfExists(chain.reportFile());
        qmp.call(
                "blockdev-add",
                Map.of(
                        "driver",
                        "file",
                        "node-name",
                        stateNode(chain.replica()),
                        "filename",
                        file.path().toString(),
                        "locking",
                        "off"));
        serve(stateNode(chain.replica()), Endpoint.stateExportName(chain.replica(), epoch), true);
    }

    /** Takes the place of an earlier round's report. */
    void serveReport(ReplicaId replica, Epoch epoch, Path file) throws IOException {
        String name = Endpoint.reportExportName(replica, epoch);
        withdraw(name::equals);
        delete(nodes(reportNode(replica)));
        qmp.call(
                "blockdev-add",
                Map.of(
                        "driver",
                        "file",
                        "node-name",
                        reportNode(replica),
                        "filename",
                        file.toString(),
                        "locking",
                        "off"));
        serve(reportNode(replica), name, true);
    }

    /** An export that a 0.3.0 agent has started has no state record beside it. */
    Endpoint engineEndpointOf(ReplicaId replica, Epoch epoch) throws IOException {
        return names().anyMatch(Endpoint.stateExportName(replica, epoch)::equals)
                ? endpointOf(replica).withStateRecord()
                : endpointOf(replica);
    }

    /** Does nothing if the export is there. */
    void serve(String node, String name, boolean writable) throws IOException {
        if (names().noneMatch(name::equals)) {
            qmp.call(
                    "block-export-add",
                    Map.of("type", "nbd", "id", name, "name", name, "node-name", node, "writable", writable));
        }
    }

    Stream<String> names() throws IOException {
        return qmp.list("query-block-exports").stream()
                .map(export -> export.path("id").asText());
    }

    void withdraw(Predicate<String> name) throws IOException {
        qmp.withdraw(export -> name.test(export.path("id").asText()), Deadline.in(DRAINING));
    }

    /** Ends the exports that an engine has moved on from, and so frees their layers for a merge. */
    void withdrawBelow(LayerChain chain) throws IOException {
        qmp.withdraw(
                export -> isOf(chain.replica(), export)
                        && !List.of(chain.topNode(), stateNode(chain.replica()))
                                .contains(export.path("node-name").asText()),
                Deadline.in(DRAINING));
    }

    void flush(ReplicaId replica, String node) throws IOException {
        flush(replica, node, Deadline.in(DRAINING));
    }

    /** The block nodes whose names start like that, the newest first. */
    List<String> nodes(String prefix) throws IOException {
        List<String> nodes = new ArrayList<>(qmp.nodes());
        nodes.removeIf(node -> !node.startsWith(prefix));
        Collections.reverse(nodes);
        return nodes;
    }

    /** A node that backs another can only go after it, so those that are turned down are tried again. */
    void delete(List<String> nodes) throws IOException {
        List<String> left = new ArrayList<>();
        for (String node : nodes) {
            try {
                qmp.call("blockdev-del", Map.of("node-name", node), Deadline.in(DRAINING));
            } catch (QmpException e) {
                left.add(node);
                if (left.size() == nodes.size()) {
                    throw e;
                }
            }
        }
        if (!left.isEmpty()) {
            delete(left);
        }
    }

    Optional<BlockJob> jobOf(ReplicaId replica) throws IOException {
        return BlockJob.all(qmp, Deadline.in(DRAINING)).stream()
                .filter(job -> job.id().startsWith(replica.value()))
                .findFirst();
    }

    /** Returns the replica's merge, if it has one, once that has concluded one way or the other. */
    Optional<BlockJob> haltJob(ReplicaId replica) throws IOException {
        Optional<BlockJob> job = jobOf(replica);
        if (job.isEmpty()) {
            return job;
        }
        qmp.attempt("job-cancel", Map.of("id", job.get().id()));
        Deadline.in(DRAINING)
                .await(
                        "a merge to stop",
                        () -> jobOf(replica).filter(now -> !now.concluded()).isEmpty());
        return jobOf(replica);
    }

    /** Until a merge is stamped, the layers as they were read the same, so one can be dropped at any point. */
    void dropJob(ReplicaId replica) throws IOException {
        Optional<BlockJob> job = haltJob(replica);
        if (job.isPresent()) {
            qmp.attempt("job-dismiss", Map.of("id", job.get().id()));
        }
    }

    void closeReplica(ReplicaId replica) throws IOException {
        withdraw(replica);
        closeState(replica);
        if (isLayered(replica)) {
            dropJob(replica);
            delete(layersOf(replica));
            delete(List.of(LayerChain.markOf(replica)));
        } else {
            delete(List.of(replica.value()));
        }
    }

    /** Once this returns, no request of the old export's clients is still on its way to the disk. */
    void withdraw(ReplicaId replica) throws IOException {
        withdraw(replica, Deadline.in(DRAINING));
    }

    /** Withdraws the export, and has the flush confirmed through a read-only one that no engine knows. */
    void flush(ReplicaId replica, Deadline deadline) throws IOException {
        withdraw(replica, deadline);
        if (isLayered(replica)) {
            dropJob(replica);
        }
        for (String node : layersOf(replica)) {
            flush(replica, node, deadline);
        }
    }

    /** Flushes through the export that is served, if there is one. It only saves time later, so a failure is left for then. */
    void flushInPlace(ReplicaId replica) throws IOException {
        List<String> served =
                names().filter(name -> name.startsWith(replica + "-e")).toList();
        try {
            for (String name : served) {
                Nbd.flush(address(), name, Deadline.in(DRAINING));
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

    @Override
    public void close() throws IOException {
        qmp.close();
    }

    private void withdraw(ReplicaId replica, Deadline deadline) throws IOException {
        qmp.withdraw(export -> isOf(replica, export), deadline);
    }

    private static boolean isOf(ReplicaId replica, JsonNode export) {
        String name = export.path("id").asText();
        return name.startsWith(replica + "-e") || name.equals(flushName(replica));
    }

    /** The report of a scrub goes with it. */
    private void closeState(ReplicaId replica) throws IOException {
        delete(qmp.nodes().stream()
                .filter(List.of(stateNode(replica), reportNode(replica))::contains)
                .toList());
    }

    /** It must not pass for a layer. */
    private static String reportNode(ReplicaId replica) {
        return replica.value().replaceFirst("^rep", "hsh");
    }

    private static String stateNode(ReplicaId replica) {
        return replica + "-state";
    }

    private static String flushName(ReplicaId replica) {
        return "flush-" + replica;
    }

    /** A flush reaches only the layer that it is sent to. */
    private void flush(ReplicaId replica, String node, Deadline deadline) throws IOException {
        String name = flushName(replica);
        withdraw(name::equals);
        try {
            serve(node, name, false);
        } catch (QmpException e) {
            // QEMU has shut an image that it found corrupt, and no repeat will open it again.
            if (Log.describe(e).contains("No medium")) {
                throw new Nbd.FlushFailedException(e);
            }
            throw e;
        }
        Nbd.flush(address(), name, deadline);
        withdraw(name::equals);
    }

    /** As {@link Nbd#send}, to one layer. The export has the name of a flush's, so whatever clears that away clears this. */
    int send(ReplicaId replica, String node, Nbd.RangeCommand command, List<Nbd.Range> ranges) throws IOException {
        String name = flushName(replica);
        withdraw(name::equals);
        serve(node, name, command == Nbd.RangeCommand.TRIM);
        try {
            return Nbd.send(address(), name, command, ranges, Deadline.in(DRAINING));
        } finally {
            withdraw(name::equals);
        }
    }

    private boolean isLayered(ReplicaId replica) throws IOException {
        return qmp.hasNode(LayerChain.markOf(replica));
    }

    private List<String> layersOf(ReplicaId replica) throws IOException {
        return isLayered(replica)
                ? nodes(replica.value()).stream()
                        .filter(node -> !node.equals(LayerChain.markOf(replica)) && !node.equals(stateNode(replica)))
                        .toList()
                : List.of(replica.value());
    }

    private Nbd.Peer address() {
        return new Nbd.Peer(
                new InetSocketAddress(server.host(), server.port()), server.encrypts() ? keys.ownKeyFile() : null);
    }
}
