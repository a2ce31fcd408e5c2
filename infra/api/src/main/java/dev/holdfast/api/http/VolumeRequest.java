package dev.holdfast.api.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.volume.VolumeKind;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The body of {@code PUT} and {@code PATCH} on a volume. {@code PUT} needs a size, unless it is {@code from} another volume. */
public record VolumeRequest(
        @Nullable Size size,
        @Nullable Integer replicaCount,
        @Nullable Map<String, String> labels,
        @Nullable List<Tag> nodeTags,
        // Left out when absent, because a server of 0.2.0 refuses a field that it does not know.
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable SourceRequest from,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable VolumeKind kind,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable NodeName node) {
    public VolumeRequest(
            @Nullable Size size,
            @Nullable Integer replicaCount,
            @Nullable Map<String, String> labels,
            @Nullable List<Tag> nodeTags,
            @Nullable SourceRequest from) {
        this(size, replicaCount, labels, nodeTags, from, null, null);
    }

    /** The same, for a volume of this kind. Only a local one can name its node. */
    public VolumeRequest placed(@Nullable VolumeKind newKind, @Nullable NodeName newNode) {
        return new VolumeRequest(size, replicaCount, labels, nodeTags, from, newKind, newNode);
    }

    public VolumeRequest(
            @Nullable Size size,
            @Nullable Integer replicaCount,
            @Nullable Map<String, String> labels,
            @Nullable List<Tag> nodeTags) {
        this(size, replicaCount, labels, nodeTags, null);
    }

    public VolumeRequest(@Nullable Size size, @Nullable Integer replicaCount, @Nullable Map<String, String> labels) {
        this(size, replicaCount, labels, null);
    }
}
