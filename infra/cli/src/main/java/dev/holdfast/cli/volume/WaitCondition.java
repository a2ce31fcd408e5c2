package dev.holdfast.cli.volume;

import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.VolumeState;
import org.jspecify.annotations.Nullable;

/** What {@code volume wait} can wait for. */
enum WaitCondition {
    HEALTHY,
    DEGRADED,
    FAULTED,
    ATTACHED,
    DETACHED,
    DELETED;

    /** {@code volume} is null once it is gone. */
    boolean holds(@Nullable VolumeInfo volume) {
        if (volume == null) {
            return this == DELETED;
        }
        return switch (this) {
            case HEALTHY -> volume.health() == Health.HEALTHY;
            case DEGRADED -> volume.health() == Health.DEGRADED;
            case FAULTED -> volume.health() == Health.FAULTED;
            case ATTACHED -> volume.state() == VolumeState.ATTACHED;
            case DETACHED -> volume.state() == VolumeState.DETACHED;
            case DELETED -> false;
        };
    }
}
