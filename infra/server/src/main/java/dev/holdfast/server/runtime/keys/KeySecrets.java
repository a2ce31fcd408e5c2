package dev.holdfast.server.runtime.keys;

import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.api.agent.KeyProtocol.Phase;
import dev.holdfast.api.agent.KeyProtocol.Stage;
import dev.holdfast.api.http.KeysInfo;
import dev.holdfast.server.support.Secrets;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The secrets from which the nodes' keys come, and how far their rotation is. No node ever sees one but the shared key.
 *
 * @param shared the key of release 0.3.0, until the first rotation has dropped it
 * @param current that of the stage's generation
 * @param previous that of the generation before, until it is dropped, and unless it was lost with a database
 * @param finishedAt when the nodes had dropped the generation before
 */
record KeySecrets(
        Stage stage,
        @Nullable String shared,
        @Nullable String current,
        @Nullable String previous,
        @Nullable Instant finishedAt) {
    private static final int BYTES = 32;

    static KeySecrets sharing(@Nullable String held) {
        Stage stage = new Stage(KeyProtocol.SHARED, KeyProtocol.SHARED, Phase.DROP);
        return new KeySecrets(stage, held == null ? Secrets.create(BYTES) : held, null, null, null);
    }

    static KeySecrets first(Instant now) {
        Stage stage = new Stage(now.toEpochMilli(), KeyProtocol.SHARED, Phase.DROP);
        return new KeySecrets(stage, null, Secrets.create(BYTES), null, now);
    }

    KeysInfo.State state() {
        if (current == null) {
            return shared == null ? KeysInfo.State.NONE : KeysInfo.State.SHARED;
        }
        return finishedAt == null ? KeysInfo.State.ROTATING : KeysInfo.State.CURRENT;
    }

    /** Begins a rotation away from the generation that the nodes use, which these secrets may not know. */
    KeySecrets rotatedFrom(long inUse, Instant now) {
        return new KeySecrets(
                new Stage(Math.max(now.toEpochMilli(), stage.generation() + 1), inUse, Phase.ACCEPT),
                inUse == KeyProtocol.SHARED ? shared : null,
                Secrets.create(BYTES),
                inUse == stage.generation() ? current : null,
                null);
    }

    KeySecrets advanced(Instant now) {
        return switch (stage.phase()) {
            case ACCEPT -> new KeySecrets(in(Phase.USE), shared, current, previous, null);
            case USE -> new KeySecrets(in(Phase.DROP), null, current, null, null);
            case DROP -> new KeySecrets(stage, null, current, null, now);
        };
    }

    /** Whether only the nodes have the keys that the rotation replaces. */
    boolean lacksPrevious() {
        return stage.phase() != Phase.DROP && previous == null && shared == null;
    }

    private Stage in(Phase phase) {
        return new Stage(stage.generation(), stage.previous(), phase);
    }

    @Override
    public String toString() {
        return "KeySecrets[" + stage + "]";
    }
}
