package dev.holdfast.api.http;

import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The body of {@code PUT} and {@code PATCH} on a volume. {@code PUT} needs a size. */
public record VolumeRequest(
        @Nullable Size size,
        @Nullable Integer replicaCount,
        @Nullable Map<String, String> labels,
        @Nullable List<Tag> nodeTags) {
    public VolumeRequest(@Nullable Size size, @Nullable Integer replicaCount, @Nullable Map<String, String> labels) {
        this(size, replicaCount, labels, null);
    }
}
