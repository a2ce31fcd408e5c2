package dev.holdfast.agent.replica;

import static java.util.Objects.requireNonNull;

import dev.holdfast.agent.fence.Observed;
import dev.holdfast.agent.order.Admission;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.qemu.Qcow2;
import dev.holdfast.agent.qemu.QmpException;
import dev.holdfast.agent.support.Log;
import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a replica serves for a rebuild, a clone, an export or an import. Its block nodes are the operation's own, so the
 * replica can be opened, exported and closed meanwhile.
 */
record TransferExports(Admission admission, Replicas replicas, LayerMerger merger) {
    /** Ends the name of the export that an import writes to. */
    static final String UPLOAD = "-in";
    /** Follows the name of a layer's export, for the hashes that a scrub has stored. */
    static final String HASHES = "-hashes";

    Outcome serve(Delivery delivery, Order.Serving order) throws IOException, OrderFailedException {
        Observed seen = replicas.observe(order.replicaId());
        admission.admit(delivery, seen);
        LayerChain chain = merger.stop(replicas.sound(requireNonNull(seen.stamp())));
        NbdExports exports = replicas.runningServer();
        String node = order.operationId().value();
        String name = order.replicaId() + "-" + node;
        Endpoint endpoint = exports.endpointOf(order.replicaId()).named(name);
        try {
            if (order instanceof Order.ServeLayers) {
                Replicas.requireWhole(chain, chain.top() - 1);
                for (int index = 0; index < chain.top(); index++) {
                    String layer = node + "-" + index;
                    String file = chain.file(index).toString();
                    add(exports, layer, Map.of("driver", "file", "filename", file, "locking", "off"), false);
                    SnapshotId snapshot = chain.stamp().snapshots().get(index);
                    exports.serve(layer, exportOf(endpoint, snapshot), false);
                    if (Files.exists(chain.hashesFile(snapshot))) {
                        add(
                                exports,
                                layer + "h",
                                Map.of(
                                        "driver",
                                        "file",
                                        "filename",
                                        chain.hashesFile(snapshot).toString(),
                                        "locking",
                                        "off"),
                                false);
                        exports.serve(layer + "h", exportOf(endpoint, snapshot) + HASHES, false);
                    }
                }
                return chain.describe(endpoint);
            } else if (order instanceof Order.OpenUpload) {
                ReplicaBaseline.open(chain.directory());
                add(exports, node, Qcow2.optionsForFilling(chain.file(0)), true);
                exports.serve(node, name + UPLOAD, true);
                return toClient(order, endpoint.named(name + UPLOAD), true);
            } else if (order instanceof Order.ServeSnapshot snapshot) {
                Replicas.requireWhole(chain, chain.requireIndexOf(snapshot.snapshotId()));
                add(exports, node, Qcow2.options(chain.files(chain.indexOf(snapshot.snapshotId())), false), false);
            } else {
                gateways().stop(order.operationId());
                seal(exports, order.replicaId(), node, name + UPLOAD);
            }
            exports.serve(node, name, false);
            return order instanceof Order.ServeSnapshot snapshot && Boolean.TRUE.equals(snapshot.toClient())
                    ? toClient(order, endpoint, false)
                    : new Outcome.Exported(endpoint);
        } catch (QmpException | Nbd.FlushFailedException e) {
            throw new OrderFailedException(order.replicaId() + ": " + Log.describe(e));
        }
    }

    /** Where the file of one of the snapshots is, given the answer to {@link Order.ServeLayers}. */
    static String exportOf(Endpoint layers, SnapshotId snapshot) {
        return layers.export() + "-" + snapshot;
    }

    void stop(Delivery delivery, Order.StopServing order) throws IOException, OrderFailedException {
        admission.admit(delivery, Observed.NOTHING);
        gateways()
                .stop(gateway -> gateway.operationId().equals(order.operationId())
                        && gateway.replicaId().equals(order.replicaId()));
        for (NbdExports exports : replicas.server().all()) {
            stop(exports, order.replicaId(), order.operationId().value());
        }
    }

    /** A reader has to fail, rather than read a layer that changes under it. */
    void stopAll(ReplicaId replica) throws IOException {
        gateways().stop(gateway -> gateway.replicaId().equals(replica));
        Pattern share = Pattern.compile(replica + "-(op-\\w+).*");
        for (NbdExports exports : replicas.server().all()) {
            for (String operation : exports.names()
                    .map(share::matcher)
                    .filter(Matcher::matches)
                    .map(name -> name.group(1))
                    .distinct()
                    .toList()) {
                stop(exports, replica, operation);
            }
        }
    }

    private Outcome toClient(Order.Serving order, Endpoint source, boolean writable) throws IOException {
        return new Outcome.Exported(gateways().forClient(order.operationId(), source, writable, replicas.address()));
    }

    private TransferGateways gateways() {
        return replicas.server().gateways();
    }

    private static void stop(NbdExports exports, ReplicaId replica, String operation) throws IOException {
        exports.withdraw(name -> name.startsWith(replica + "-" + operation));
        if (exports.names().noneMatch(name -> name.contains(operation))) {
            exports.delete(exports.nodes(operation));
        }
    }

    private static void seal(NbdExports exports, ReplicaId replica, String node, String upload)
            throws IOException, OrderFailedException {
        if (!exports.qmp().hasNode(node)) {
            throw new OrderFailedException(
                    FailureCode.LOST_WRITES, "The replica server has stopped since the upload began.");
        }
        exports.withdraw(upload::equals);
        exports.flush(replica, node);
    }

    private static void add(NbdExports exports, String node, Map<String, ?> image, boolean writable)
            throws IOException {
        if (!exports.qmp().hasNode(node)) {
            Map<String, Object> options = new HashMap<>(image);
            options.putAll(Map.of("node-name", node, "read-only", !writable, "discard", "unmap"));
            exports.qmp().call("blockdev-add", options);
        }
    }
}
