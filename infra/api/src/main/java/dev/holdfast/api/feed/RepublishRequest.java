package dev.holdfast.api.feed;

import org.jspecify.annotations.Nullable;

/** {@code topic} is required. {@code after} is the {@code position} of the answer before, and only saves time. */
public record RepublishRequest(
        @Nullable String topic,
        @Nullable Integer partitions,
        @Nullable Long after) {}
