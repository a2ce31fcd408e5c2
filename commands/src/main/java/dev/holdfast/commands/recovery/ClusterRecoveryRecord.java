package dev.holdfast.commands.recovery;

import dev.holdfast.commands.value.TokenFingerprint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the log said of the cluster. Every node keeps one.
 *
 * @param revokedTokens absent if there are none
 */
public record ClusterRecoveryRecord(
        RecordPosition mark,
        ClusterOutline roster,
        @Nullable List<TokenFingerprint> revokedTokens) {}
