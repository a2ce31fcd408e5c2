package dev.holdfast.api.agent;

import org.jspecify.annotations.Nullable;

/** How nodes get the key with which they encrypt NBD. The rules are those of {@link AgentProtocol}. */
public final class KeyProtocol {
    /** {@link Ask} to {@link Answer}, before the hello and then every few seconds. */
    public static final String NBD_KEY = "/agent/v1/nbd-key";

    /** The name that goes with the key in TLS-PSK. */
    public static final String USER = "holdfast";

    private KeyProtocol() {}

    /**
     * @param version the agent's, which a server of 0.3.0 requires
     * @param privateLink the agent reaches the server by TLS or on loopback, so the key would not cross a network in the clear
     * @param held the key that the node has, from which a server that has lost its database gets it back
     * @param serves the node serves its replicas by TLS once it has the key
     */
    public record Ask(
            String version, boolean privateLink, @Nullable String held, boolean serves) {
        public Ask {
            // No link that is too open to fetch the key by may carry it back.
            held = privateLink ? held : null;
        }

        @Override
        public String toString() {
            return "Ask[" + version + "]";
        }
    }

    /** Has the key, or else what has to happen before this node gets it. */
    public record Answer(@Nullable String key, @Nullable String waitingFor) {
        @Override
        public String toString() {
            return "Answer[" + waitingFor + "]";
        }
    }

    public static boolean isKey(String text) {
        return text.matches("[0-9a-f]{64}");
    }
}
