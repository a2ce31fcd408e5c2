package dev.holdfast.agent.replica;

import dev.holdfast.agent.keys.KeyFiles;
import dev.holdfast.agent.process.Daemon;
import dev.holdfast.agent.process.StorageProcesses;
import dev.holdfast.agent.qemu.NbdTls;
import dev.holdfast.agent.qemu.Qmp;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.api.agent.KeyProtocol.ClientKey;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The storage daemons that stand between the clients of imports and exports and a replica server that takes TLS. A replica server lets any
 * key that it knows open every export. So each transfer gets a gateway with a key and a port of its own, which passes on one export.
 */
final class TransferGateways {
    /** Counted from {@code --nbd-port}. The ports below are for the replica servers that an upgrade or a change of TLS runs side by side. */
    private static final int FIRST_PORT = 3;

    private static final int PORTS = 8;
    private static final int HIGHEST_PORT = 65_535;
    private static final int KEY_BYTES = 32;
    private static final String SOCKET_PREFIX = "gateway-";
    private static final String RECORD = "gateway.json";
    private static final String NODE = "source";
    private static final SecureRandom RANDOM = new SecureRandom();

    record GatewayRecord(OperationId operationId, ReplicaId replicaId, ProcessId process, int port, String key) {
        @Override
        public String toString() {
            return "GatewayRecord[" + operationId + "]";
        }
    }

    private final Path directory;
    private final Path sockets;
    private final KeyFiles keys;
    private final Map<OperationId, GatewayRecord> gateways = new ConcurrentHashMap<>();

    /** Adopts those that an earlier agent recorded, and ends any other. */
    TransferGateways(Path dataDirectory, Path sockets, KeyFiles keys) throws IOException {
        this.directory = dataDirectory.resolve("transfers");
        this.sockets = sockets;
        this.keys = keys;
        StorageProcesses processes = new StorageProcesses(dataDirectory, sockets);
        for (Path place : Directories.list(directory)) {
            Optional<GatewayRecord> record = StateFile.legible(place.resolve(RECORD), GatewayRecord.class)
                    .filter(found -> !processes.isForeign(found.process(), place));
            if (record.isPresent()) {
                gateways.put(record.get().operationId(), record.get());
            } else {
                Directories.remove(place);
            }
        }
        processes.endUnknown(
                SOCKET_PREFIX,
                gateways.values().stream().map(GatewayRecord::process).collect(Collectors.toSet()));
    }

    List<ClientKey> keys() {
        return gateways.values().stream()
                .map(gateway -> new ClientKey(gateway.operationId(), gateway.key()))
                .sorted(Comparator.comparing(key -> key.operationId().value()))
                .toList();
    }

    /**
     * Where the operation's client finds that export of this node. A node that has only the shared key starts no gateway: it may yet be
     * rolled back to 0.3.0, whose agent would never end one.
     */
    Endpoint forClient(OperationId operation, Endpoint source, boolean writable, ListenAddress address)
            throws IOException {
        if (!source.needsTls() || !keys.hasPairKeys()) {
            return source;
        }
        int port = serve(operation, source, writable, address);
        NbdTls.synchronise();
        return new Endpoint(source.replicaId(), address.host(), port, true, source.export(), source.nodeId());
    }

    synchronized void stop(OperationId operation) throws IOException {
        GatewayRecord gateway = gateways.get(operation);
        if (gateway != null) {
            // It caches nothing, so all that it has acknowledged is with the replica server.
            gateway.process().kill();
            Files.deleteIfExists(monitorOf(operation));
            Directories.remove(directory.resolve(operation.value()));
            gateways.remove(operation);
        }
    }

    void stopAll() throws IOException {
        stop(gateway -> true);
    }

    void stop(Predicate<GatewayRecord> which) throws IOException {
        for (GatewayRecord gateway : gateways.values()) {
            if (which.test(gateway)) {
                stop(gateway.operationId());
            }
        }
    }

    /** Each step may have been taken by an agent that died before the next. */
    private synchronized int serve(OperationId operation, Endpoint source, boolean writable, ListenAddress address)
            throws IOException {
        GatewayRecord gateway = gateways.get(operation);
        if (gateway == null
                || !gateway.process().alive()
                || !gateway.replicaId().equals(source.replicaId())) {
            stop(operation);
            gateway = start(operation, source.replicaId(), claim(address));
        }
        Path monitor = monitorOf(operation);
        Daemon.awaitReady(gateway.process(), logOf(operation), () -> Files.exists(monitor));
        String export = Objects.requireNonNull(source.export());
        try (Qmp qmp = new Qmp(monitor)) {
            if (!qmp.hasNode(NODE)) {
                NbdTls.prepare(qmp, source);
                Map<String, Object> options = NbdTls.blockdev(source, export);
                options.putAll(Map.of("node-name", NODE, "read-only", !writable, "discard", "unmap"));
                qmp.call("blockdev-add", options);
            }
            if (qmp.list("query-block-exports").isEmpty()) {
                qmp.call(
                        "block-export-add",
                        Map.of("type", "nbd", "id", NODE, "name", export, "node-name", NODE, "writable", writable));
            }
        }
        return gateway.port();
    }

    private GatewayRecord start(OperationId operation, ReplicaId replica, InetSocketAddress listen) throws IOException {
        byte[] random = new byte[KEY_BYTES];
        RANDOM.nextBytes(random);
        String key = HexFormat.of().formatHex(random);
        Path place = directory.resolve(operation.value());
        Directories.create(place);
        StateFile.writeText(place.resolve(KeyFiles.QEMU_FILE), KeyProtocol.USER + ":" + key + "\n");
        Files.deleteIfExists(monitorOf(operation));
        try (Daemon daemon = ReplicaServer.hold(logOf(operation), listen, monitorOf(operation), place)) {
            GatewayRecord gateway = new GatewayRecord(operation, replica, daemon.id(), listen.getPort(), key);
            StateFile.write(place.resolve(RECORD), gateway);
            gateways.put(operation, gateway);
            daemon.release();
            return gateway;
        }
    }

    /** With no port free, the order is tried again, as another transfer may end. */
    private static InetSocketAddress claim(ListenAddress address) throws IOException {
        int first = address.port() == 0 ? 0 : address.port() + FIRST_PORT;
        int last = address.port() == 0 ? 0 : Math.min(first + PORTS - 1, HIGHEST_PORT);
        UnusableException trouble = null;
        for (int port = first; port <= last; port++) {
            try {
                return new ListenAddress(address.host(), port).claim();
            } catch (UnusableException e) {
                trouble = e;
            }
        }
        throw new IOException("None of the ports for transfers, %d to %d, is free.".formatted(first, last), trouble);
    }

    private Path monitorOf(OperationId operation) {
        return sockets.resolve(SOCKET_PREFIX + operation + ".qmp");
    }

    private Path logOf(OperationId operation) {
        return directory.resolve(operation.value()).resolve("gateway.log");
    }
}
