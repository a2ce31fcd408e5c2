package dev.holdfast.cli.volume;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.cli.operation.Change;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.text.Assignment;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Limits;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.commands.volume.VolumeSpec;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of a volume that is to be made: blank, as a clone, or from an image. */
public final class NewVolumeOptions {
    @Option(
            names = "--size",
            paramLabel = "SIZE",
            description =
                    "Bytes, or a quantity such as 10Gi. A copy has at least the size of its source, and by default that size.")
    @Nullable
    Size size;

    @Option(
            names = "--replicas",
            paramLabel = "N",
            description = "Copies, each on its own node. Default: as the original, or else 3.")
    @Nullable
    Integer replicas;

    @Option(
            names = {"-l", "--label"},
            paramLabel = "KEY=VALUE",
            description = "A label. May be repeated.")
    @Nullable
    List<Assignment> labels;

    @Option(
            names = "--node-tag",
            paramLabel = "TAG",
            split = ",",
            description = "Place replicas only on nodes with this tag. May be repeated.")
    @Nullable
    List<Tag> nodeTags;

    @Mixin
    LimitOptions limits = new LimitOptions();

    /** Pinned to the original and the snapshot that have those names now. */
    public void cloneOf(VolumeReference source, VolumeName name, Change change) {
        cloneOf(source, name, null, null, change);
    }

    void cloneOf(
            VolumeReference source,
            VolumeName name,
            @Nullable VolumeKind kind,
            @Nullable NodeName node,
            Change change) {
        VolumeInfo original = change.connection().call(client -> client.volume(source.volume()));
        SnapshotName snapshot = source.snapshot();
        SnapshotId snapshotId = snapshot == null
                ? null
                : change.connection()
                        .call(client -> client.snapshots().get(original.name(), snapshot))
                        .id();
        VolumeRequest request = request(
                        size,
                        requireNonNullElse(replicas, original.replicaCount()),
                        new SourceRequest(original.name(), snapshot, original.id(), snapshotId, null))
                .placed(kind, node);
        change.make(
                (client, options) -> client.createVolume(name, request, options.underNewName()),
                () -> "Created volume " + name + " from " + source + ".");
    }

    VolumeRequest blank() {
        if (size == null) {
            throw Failure.badInput("Give the volume's size, such as --size 10Gi, or what to copy with --from.");
        }
        return request(size, replicas, null);
    }

    /** The request for a volume that an image of this size fits in. */
    public VolumeRequest forImage(Size image) {
        if (size != null && image.exceeds(size)) {
            throw Failure.badInput("The image holds " + image.bytes() + " bytes, which do not fit in " + size.bytes()
                    + ". Ask for more, or leave --size out.");
        }
        return request(
                requireNonNullElse(size, image.exceeds(VolumeSpec.MIN_SIZE) ? image : VolumeSpec.MIN_SIZE),
                replicas,
                SourceRequest.IMAGE);
    }

    /** What is not given is left for the server to take from the source. */
    public VolumeRequest from(SourceRequest source) {
        return request(size, replicas, source);
    }

    private VolumeRequest request(@Nullable Size bytes, @Nullable Integer copies, @Nullable SourceRequest from) {
        return new VolumeRequest(
                        bytes,
                        copies,
                        VolumeChanges.edited(Map.of(), requireNonNullElse(labels, List.of()), List.of()),
                        nodeTags,
                        from)
                .limited(limits.over(Limits.NONE));
    }
}
