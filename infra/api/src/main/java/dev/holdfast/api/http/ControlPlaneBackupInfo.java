package dev.holdfast.api.http;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The control plane's own backup in one target.
 *
 * @param backedUpAt when the target last had the whole log. It and {@code position} are absent until the first time.
 * @param position where the log ended then
 * @param trouble why the last attempt failed
 */
public record ControlPlaneBackupInfo(
        @Nullable Instant backedUpAt,
        @Nullable Long position,
        @Nullable String trouble) {
    public static final ControlPlaneBackupInfo NONE = new ControlPlaneBackupInfo(null, null, null);
}
