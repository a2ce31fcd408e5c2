package dev.holdfast.commands.backup;

import org.jspecify.annotations.Nullable;

/**
 * What it takes to use a target. No event, log or argument may hold it.
 *
 * @param key the target's own key in Base64, which its passphrase unlocks
 */
public record TargetSecrets(
        String key, @Nullable String accessKey, @Nullable String secretKey) {
    @Override
    public String toString() {
        return "TargetSecrets";
    }
}
