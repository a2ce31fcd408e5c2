package dev.holdfast.commands.backup;

import org.jspecify.annotations.Nullable;

/** {@code endpoint} and {@code region} are for S3. Without an endpoint, the server is Amazon's. */
public record TargetAddress(
        TargetUrl url, @Nullable String endpoint, @Nullable String region) {}
