package dev.holdfast.api.http;

import dev.holdfast.commands.value.NodeName;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the keys for NBD stand. It holds none of them.
 *
 * @param createdAt when the newest keys were made
 * @param finishedAt when they became the only ones
 * @param waitingFor the nodes that hold up the next step
 * @param behind the nodes that lack the current keys, and are not waited for
 */
public record KeysInfo(
        State state,
        @Nullable Instant createdAt,
        @Nullable Instant finishedAt,
        List<NodeName> waitingFor,
        List<NodeName> behind) {

    /** What keys the cluster has. */
    public enum State {
        NONE,
        /** The one key of release 0.3.0. */
        SHARED,
        ROTATING,
        CURRENT
    }
}
