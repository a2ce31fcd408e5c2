package dev.holdfast.commands.backup;

/**
 * What a standby volume holds.
 *
 * @param exact false after a salvage, which may have gone back to an earlier backup
 */
public record Standby(RestorePoint point, boolean exact) {
    /** Whether the backup is one to follow. */
    public boolean isBehind(RestorePoint other) {
        return other.backup().volumeId().equals(point.backup().volumeId())
                && (other.takenAt().isAfter(point.takenAt()) || !exact);
    }
}
