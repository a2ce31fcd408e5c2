package dev.holdfast.agent.replica;

import dev.holdfast.agent.process.DeviceActivity;
import dev.holdfast.agent.process.SystemCall;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Finds the replicas whose disk hangs, and has the replica server say so to the engines' agents.
 *
 * <p>A probe of the agent's own would be answered from the page cache, or would queue behind a busy disk's work. So it
 * watches the real requests: each is a system call, on one replica's file, by a thread of the replica server.
 */
public final class HungDiskDetector {
    public static final Duration LOOK_PAUSE = Duration.ofMillis(500);

    private final ReplicaServer server;
    private Map<String, BlockedCall> blocked = Map.of();

    public HungDiskDetector(ReplicaServer server) {
        this.server = server;
    }

    /** Another release's server is watched too, for as long as it runs. Trouble with one keeps no other unwatched. */
    public void look() throws IOException {
        Map<String, BlockedCall> next = new HashMap<>();
        IOException trouble = null;
        for (NbdExports exports : server.all()) {
            try {
                look(exports, next);
            } catch (IOException e) {
                trouble = e;
            }
        }
        blocked = next;
        if (trouble != null) {
            throw trouble;
        }
    }

    private void look(NbdExports exports, Map<String, BlockedCall> next) throws IOException {
        ProcessId process = exports.server().process();
        Map<ReplicaId, DeviceActivity> devices = new HashMap<>();
        Set<ReplicaId> hung = new HashSet<>();
        for (SystemCall call : SystemCall.of(process)) {
            ReplicaId replica = new OpenFiles(process)
                    .replicaAt(call.descriptor())
                    .map(ReplicaId::new)
                    .orElse(null);
            if (replica != null) {
                DeviceActivity device =
                        devices.computeIfAbsent(replica, unused -> DeviceActivity.under(process, call.descriptor()));
                BlockedCall before = blocked.get(call.thread());
                BlockedCall now = before == null ? BlockedCall.first(call, device) : before.then(call, device);
                next.put(call.thread(), now);
                if (now.isHung()) {
                    hung.add(replica);
                }
            }
        }
        exports.announceHung(hung);
    }
}
