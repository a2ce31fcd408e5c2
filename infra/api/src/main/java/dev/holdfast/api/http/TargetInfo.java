package dev.holdfast.api.http;

import dev.holdfast.commands.backup.TargetUrl;
import dev.holdfast.commands.value.TargetName;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A backup target, without its secrets.
 *
 * @param trouble why the server could not read it when it last tried
 */
public record TargetInfo(
        TargetName name,
        TargetUrl url,
        @Nullable String endpoint,
        @Nullable String region,
        Instant addedAt,
        @Nullable String trouble,
        ControlPlaneBackupInfo controlPlane) {}
