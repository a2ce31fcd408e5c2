package dev.holdfast.agent.attachment;

import dev.holdfast.agent.qemu.Nbd;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Finds out whether the exports that engines use are still served, since a held request makes no noise.
 *
 * <p>One handshake lists all of a server's exports, however many engines use it. Servers are asked side by side, so a
 * hung one delays no news of another.
 */
final class ExportProber {
    private final Set<InetSocketAddress> asking = ConcurrentHashMap.newKeySet();
    private final Map<ReplicaExport, Fault> faults = new ConcurrentHashMap<>();
    private final Set<ReplicaExport> silent = ConcurrentHashMap.newKeySet();

    /** Starts a round, in the background, and forgets all other exports. */
    void probe(Set<ReplicaExport> exports) {
        faults.keySet().retainAll(exports);
        silent.retainAll(exports);
        exports.stream()
                .collect(Collectors.groupingBy(export -> InetSocketAddress.createUnresolved(
                        export.endpoint().host(), export.endpoint().port())))
                .forEach((server, served) -> {
                    if (asking.add(server)) {
                        Threads.spare().execute(() -> ask(server, served));
                    }
                });
    }

    Optional<Fault> faultOf(ReplicaExport export) {
        return Optional.ofNullable(faults.get(export));
    }

    boolean isSilent(ReplicaExport export) {
        return silent.contains(export);
    }

    private void ask(InetSocketAddress server, List<ReplicaExport> exports) {
        try {
            Set<String> names = list(exports.get(0).address());
            for (ReplicaExport export : exports) {
                if (names.contains(Endpoint.hungDiskName(export.endpoint().replicaId()))) {
                    faults.putIfAbsent(export, export.unreachable("Its disk hangs."));
                    silent.add(export);
                    continue;
                }
                silent.remove(export);
                if (names.contains(export.name())) {
                    faults.remove(export);
                } else {
                    faults.putIfAbsent(export, export.unreachable("It is no longer served."));
                }
            }
        } catch (IOException e) {
            silent.addAll(exports);
            exports.forEach(export -> faults.putIfAbsent(export, export.unreachable(Log.describe(e))));
        } finally {
            asking.remove(server);
        }
    }

    /** Asks twice before it accuses. The second try is short if the first has used up the timeout, as a pause of the agent's does. */
    private static Set<String> list(Nbd.Peer server) throws IOException {
        try {
            return Nbd.exports(server, Deadline.in(ReplicaExport.TIMEOUT));
        } catch (IOException e) {
            boolean late = e instanceof SocketTimeoutException;
            return Nbd.exports(server, Deadline.in(late ? Duration.ofMillis(500) : ReplicaExport.TIMEOUT));
        }
    }
}
