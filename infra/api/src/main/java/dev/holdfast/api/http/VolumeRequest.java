package dev.holdfast.api.http;

import dev.holdfast.commands.value.Size;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The body of {@code PUT} and {@code PATCH} on a volume. {@code PUT} needs a size. */
public record VolumeRequest(
        @Nullable Size size,
        @Nullable Integer replicaCount,
        @Nullable Map<String, String> labels) {}
