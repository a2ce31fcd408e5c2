package dev.holdfast.commands.cluster;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The settings to change; those left out stay as they are. */
public record SettingsPatch(
        @Nullable Integer rebuildsPerNode,
        @Nullable Integer rebuildMiBPerSecond,
        @Nullable Integer replenishAfterSeconds,
        @Nullable Integer overProvisionPercent,
        @Nullable Integer minFreePercent,
        @Nullable Integer holdIoSeconds,
        @Nullable Integer scrubEveryDays,
        @Nullable Integer scrubMiBPerSecond,
        @Nullable Integer controlPlaneBackupSeconds) {

    public Settings applyTo(Settings old) {
        return new Settings(
                Objects.requireNonNullElse(rebuildsPerNode, old.rebuildsPerNode()),
                Objects.requireNonNullElse(rebuildMiBPerSecond, old.rebuildMiBPerSecond()),
                Objects.requireNonNullElse(replenishAfterSeconds, old.replenishAfterSeconds()),
                Objects.requireNonNullElse(overProvisionPercent, old.overProvisionPercent()),
                Objects.requireNonNullElse(minFreePercent, old.minFreePercent()),
                Objects.requireNonNullElse(holdIoSeconds, old.holdIoSeconds()),
                Objects.requireNonNullElse(scrubEveryDays, old.scrubEveryDays()),
                Objects.requireNonNullElse(scrubMiBPerSecond, old.scrubMiBPerSecond()),
                Objects.requireNonNullElse(controlPlaneBackupSeconds, old.controlPlaneBackupSeconds()));
    }
}
