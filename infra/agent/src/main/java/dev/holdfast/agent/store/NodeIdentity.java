package dev.holdfast.agent.store;

import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.value.NodeName;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Who this node is. It is stored before the first request to join; {@code clusterId} is absent until that is answered. */
public record NodeIdentity(
        NodeId nodeId,
        NodeName name,
        String credential,
        @Nullable ClusterId clusterId) {
    private static final int CREDENTIAL_BYTES = 32;

    public static NodeIdentity loadOrCreate(DataDirectory data, NodeName name) throws IOException {
        Optional<NodeIdentity> stored = StateFile.readOrForget(
                data.identity(), NodeIdentity.class, "The node needs a join token, and has to be reclaimed.");
        if (stored.isPresent()) {
            if (!stored.get().name().equals(name)) {
                throw new UnusableException(
                        "The data directory %s belongs to node %s, not %s. Use that name, or another directory."
                                .formatted(data.root(), stored.get().name(), name));
            }
            return stored.get();
        }

        byte[] secret = new byte[CREDENTIAL_BYTES];
        new SecureRandom().nextBytes(secret);
        NodeIdentity fresh =
                new NodeIdentity(NodeId.next(Ids.secure()), name, HexFormat.of().formatHex(secret), null);
        StateFile.write(data.identity(), fresh);
        return fresh;
    }

    /** The identity of the node that these disks are stamped for, with this one's new credential. */
    public NodeIdentity claiming(NodeId stamped) {
        return new NodeIdentity(stamped, name, credential, null);
    }

    public void joined(DataDirectory data, ClusterId cluster) throws IOException {
        StateFile.write(data.identity(), new NodeIdentity(nodeId, name, credential, cluster));
    }

    /** Without the credential. */
    @Override
    public String toString() {
        return name + " (" + nodeId + ")";
    }
}
