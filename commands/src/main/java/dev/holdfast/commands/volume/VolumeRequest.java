package dev.holdfast.commands.volume;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The body of {@code PUT} and {@code PATCH} on a volume. {@code PUT} needs a size, unless it is {@code from} another volume. */
public record VolumeRequest(
        @Nullable Size size,
        @Nullable Integer replicaCount,
        @Nullable Map<String, String> labels,
        @Nullable List<Tag> nodeTags,
        @Nullable SourceRequest from,
        @Nullable VolumeKind kind,
        @Nullable NodeName node,
        @Nullable Limits limits) {
    public VolumeRequest(
            @Nullable Size size,
            @Nullable Integer replicaCount,
            @Nullable Map<String, String> labels,
            @Nullable List<Tag> nodeTags,
            @Nullable SourceRequest from) {
        this(size, replicaCount, labels, nodeTags, from, null, null, null);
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

    /** The same, for a volume of this kind. Only a local one can name its node. */
    public VolumeRequest placed(@Nullable VolumeKind newKind, @Nullable NodeName newNode) {
        return new VolumeRequest(size, replicaCount, labels, nodeTags, from, newKind, newNode, limits);
    }

    public VolumeRequest labelled(Map<String, String> newLabels) {
        return new VolumeRequest(size, replicaCount, newLabels, nodeTags, from, kind, node, limits);
    }

    public VolumeRequest limited(@Nullable Limits newLimits) {
        return new VolumeRequest(size, replicaCount, labels, nodeTags, from, kind, node, newLimits);
    }

    /** The spec with the given fields changed. Labels, tags and limits are each replaced as a whole. */
    public VolumeSpec applyTo(VolumeSpec old) {
        return new VolumeSpec(
                requireNonNullElse(size, old.size()),
                requireNonNullElse(replicaCount, old.replicaCount()),
                requireNonNullElse(labels, old.labels()),
                requireNonNullElse(nodeTags, old.nodeTags()),
                old.kind(),
                requireNonNullElse(limits, old.limits()));
    }

    /** The spec of a new volume. {@code defaultSize} is for a clone that names none. */
    public VolumeSpec spec(Size defaultSize, @Nullable VolumeKind ofKind) {
        int copies = ofKind == VolumeKind.LOCAL ? 1 : VolumeSpec.DEFAULT_REPLICA_COUNT;
        return applyTo(new VolumeSpec(defaultSize, copies, Map.of(), List.of(), ofKind));
    }

    /**
     * What an idempotency key of a create stands for. For an empty replicated volume, it does not matter whether the defaults are
     * spelled out. Keys are stored with a hash of this.
     */
    public VolumeRequest canonical() {
        VolumeSpec spec = spec(VolumeSpec.MIN_SIZE, kind);
        VolumeRequest spelled = from == null && node == null && !spec.local()
                ? new VolumeRequest(spec.size(), spec.replicaCount(), spec.labels(), spec.nodeTags())
                : this;
        return spelled.limited(spec.limits().any() ? spec.limits() : null);
    }
}
