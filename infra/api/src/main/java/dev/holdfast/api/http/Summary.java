package dev.holdfast.api.http;

import java.util.Map;

/**
 * Counts of the volumes that match a search.
 *
 * @param position the last event that it takes into account, at least
 * @param sizeBytes their sizes together, each counted once however many replicas it has
 * @param runningOperations in the whole cluster
 */
public record Summary(
        long position,
        long volumes,
        long sizeBytes,
        Map<String, Long> byHealth,
        Map<String, Long> byState,
        long runningOperations) {}
