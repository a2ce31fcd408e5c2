package dev.holdfast.api.agent;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How nodes get the keys with which they encrypt NBD. The rules are those of {@link AgentProtocol}.
 *
 * <p>Each ordered pair of nodes has a key in each generation. A generation is named by the millisecond at which it was made, so
 * a server that has lost its database uses no name twice. Release 0.3.0 knows only one key, which all nodes share.
 */
public final class KeyProtocol {
    /** {@link Ask} to {@link Answer}: before the hello, before new orders, and every few seconds. */
    public static final String NBD_KEY = "/agent/v1/nbd-key";

    /** The identity in TLS-PSK that goes with the shared key, and with a transfer's key. */
    public static final String USER = "holdfast";

    /** The generation of the shared key. */
    public static final long SHARED = 0;

    private KeyProtocol() {}

    /** The phases of a rotation. Each begins once the nodes have taken up the one before. */
    public enum Phase {
        /** Nodes accept the new generation too, and go on using the previous one. */
        ACCEPT,
        /** Nodes use the new generation, and still accept the previous one. */
        USE,
        /** Nodes have only the new generation. This phase lasts until the next rotation. */
        DROP
    }

    /** How far the rotation from {@code previous} to {@code generation} has come. */
    public record Stage(long generation, long previous, Phase phase) {
        public long generationInUse() {
            return phase == Phase.ACCEPT ? previous : generation;
        }
    }

    /**
     * @param version the agent's, which a server of 0.3.0 requires
     * @param privateLink the agent reaches the server by TLS or on loopback, so no key would cross a network in the clear
     * @param held the shared key if the node has no other, from which a server that has lost its database gets it back
     * @param serves the node serves its replicas by TLS once it has keys
     * @param report absent from an agent of 0.3.0
     */
    public record Ask(
            String version,
            boolean privateLink,
            @Nullable String held,
            boolean serves,
            @Nullable Report report) {
        public Ask {
            // No link that is too open to fetch keys by may carry one back.
            held = privateLink ? held : null;
            report = privateLink || report == null ? report : report.withoutTransfers();
        }

        @Override
        public String toString() {
            return "Ask[" + version + "]";
        }
    }

    /**
     * @param digest that of the {@link Keys} that the node has in its files, as {@code stage} is their stage
     * @param urgent the answer must not be even a second old
     * @param addresses those of the node's replica servers, as {@link #address} spells them
     * @param transfers the keys that the node has made for the clients of imports and exports
     */
    public record Report(
            @Nullable String digest,
            @Nullable Stage stage,
            boolean urgent,
            List<String> addresses,
            List<ClientKey> transfers) {
        Report withoutTransfers() {
            return new Report(digest, stage, urgent, addresses, List.of());
        }
    }

    public record ClientKey(OperationId operationId, String key) {
        @Override
        public String toString() {
            return "ClientKey[" + operationId + "]";
        }
    }

    /**
     * An answer with nothing in it says that the node's keys are current.
     *
     * @param key the shared key, if the cluster has no other
     * @param waitingFor what has to happen before this node gets keys
     * @param ended those of the node's transfers that are over
     */
    public record Answer(
            @Nullable String key,
            @Nullable String waitingFor,
            @Nullable Keys keys,
            @Nullable List<OperationId> ended) {
        public static Answer waitingFor(String obstacle) {
            return new Answer(null, obstacle, null, null);
        }

        @Override
        public String toString() {
            return "Answer[" + waitingFor + "]";
        }
    }

    /**
     * All that one node is to use and accept.
     *
     * @param shared the shared key, during the rotation that ends it
     * @param keepOlder the server has lost the previous generation, so the node keeps what it has of the members' older keys
     */
    public record Keys(String digest, Stage stage, @Nullable String shared, boolean keepOlder, List<Peer> peers) {
        @Override
        public String toString() {
            return "Keys[" + stage + "]";
        }
    }

    /**
     * A member, which may be the node itself.
     *
     * @param incarnation changes when the member is reclaimed. It is absent until the member has returned to a recovered cluster.
     * @param addresses its replica servers' in the time of the shared key, since an endpoint of that time may name no node
     * @param pairs the newest first
     */
    public record Peer(NodeId id, @Nullable String incarnation, List<String> addresses, List<Pair> pairs) {}

    /** The node uses {@code outgoing} towards the peer, and accepts {@code incoming} from it. */
    public record Pair(long generation, String outgoing, String incoming) {
        @Override
        public String toString() {
            return "Pair[" + generation + "]";
        }
    }

    public static String address(String host, int port) {
        return host + ":" + port;
    }

    public static boolean isKey(String text) {
        return text.matches("[0-9a-f]{64}");
    }
}
