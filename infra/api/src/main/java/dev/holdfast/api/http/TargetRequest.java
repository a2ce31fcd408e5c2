package dev.holdfast.api.http;

import dev.holdfast.commands.backup.TargetUrl;
import org.jspecify.annotations.Nullable;

/** The body of {@code PUT} on a backup target. All but the URL and the passphrase are for S3. */
public record TargetRequest(
        @Nullable TargetUrl url,
        @Nullable String passphrase,
        @Nullable String endpoint,
        @Nullable String region,
        @Nullable String accessKey,
        @Nullable String secretKey) {
    @Override
    public String toString() {
        return "TargetRequest[" + url + "]";
    }
}
