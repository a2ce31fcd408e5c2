package dev.holdfast.engine.replication;

import dev.holdfast.commands.order.EngineTerms;
import dev.holdfast.commands.value.Epoch;
import org.jspecify.annotations.Nullable;

/**
 * What the engine is told about a new epoch.
 *
 * @param diverged the members may differ wherever writes are in doubt, until a resync
 * @param lastEngine a map from before this epoch lacks writes. If it is absent, so may any map.
 * @param resending a frontend may hold writes that an earlier engine process gave to only some members
 */
public record EpochStart(
        Epoch epoch,
        boolean diverged,
        EngineTerms terms,
        @Nullable Epoch lastEngine,
        boolean resending) {
    boolean mayUseMapOf(Epoch kept) {
        return lastEngine != null && !kept.isBefore(lastEngine);
    }
}
