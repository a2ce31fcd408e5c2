package dev.holdfast.agent.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.api.agent.KeyProtocol.Phase;
import dev.holdfast.api.agent.KeyProtocol.Stage;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.host.file.Sha256;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** The server's side of {@link KeyProtocol}, at whatever stage a test sets. */
public final class StandInKeys {
    public static final String SHARED = "0123456789abcdef".repeat(4);

    /** The operations whose gateways the server declares over. */
    public final List<OperationId> ended = new CopyOnWriteArrayList<>();

    private final Map<NodeId, KeyProtocol.Report> reports = new ConcurrentHashMap<>();
    private final Map<NodeId, List<String>> addresses = new ConcurrentHashMap<>();
    private volatile Stage stage = new Stage(1, KeyProtocol.SHARED, Phase.DROP);

    /** As a cluster that has yet to finalise its upgrade from 0.3.0. */
    public void share() {
        stage = null;
    }

    /** Goes on from the shared key, and returns once every node has. */
    public void rotateTo(Phase phase) {
        stage = new Stage(1, KeyProtocol.SHARED, phase);
        Programs.eventually().until(() -> reports.values().stream().allMatch(report -> stage.equals(report.stage())));
    }

    public String transferKey(OperationId operation) {
        return reports.values().stream()
                .flatMap(report -> report.transfers().stream())
                .filter(key -> key.operationId().equals(operation))
                .findFirst()
                .orElseThrow()
                .key();
    }

    KeyProtocol.Answer answer(NodeId node, List<NodeId> members, KeyProtocol.Ask ask) {
        reports.put(node, ask.report());
        Stage now = stage;
        if (now == null) {
            addresses.put(node, ask.report().addresses());
            return new KeyProtocol.Answer(SHARED, null, null, null);
        }
        List<KeyProtocol.Peer> peers = members.stream()
                .map(peer -> new KeyProtocol.Peer(
                        peer,
                        "first",
                        addresses.getOrDefault(peer, List.of()),
                        List.of(new KeyProtocol.Pair(now.generation(), keyOf(node, peer), keyOf(peer, node)))))
                .toList();
        String shared = now.phase() == Phase.DROP ? null : SHARED;
        return new KeyProtocol.Answer(
                null, null, new KeyProtocol.Keys(now + " " + members, now, shared, false, peers), List.copyOf(ended));
    }

    private static String keyOf(NodeId client, NodeId server) {
        return Sha256.hex((client + " " + server).getBytes(UTF_8));
    }
}
