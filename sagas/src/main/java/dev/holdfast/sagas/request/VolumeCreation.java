package dev.holdfast.sagas.request;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.NameCommand.ClaimName;
import dev.holdfast.commands.VolumeCommand.CreateVolume;
import dev.holdfast.commands.VolumeCommand.RepeatCreate;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.Text;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.LocalLimits;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.ViewQueries;
import dev.holdfast.projections.volume.VolumeView;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A request to create a volume. Only a clone can do without a size.
 *
 * @param node the one that a local volume is to be on
 */
public record VolumeCreation(
        VolumeName name,
        @Nullable Size size,
        @Nullable Integer replicaCount,
        Map<String, String> labels,
        List<Tag> nodeTags,
        @Nullable Source from,
        @Nullable VolumeKind kind,
        @Nullable NodeName node) {
    /** The volume to clone, or none for an image that the client uploads. The IDs pin what the names mean. */
    public record Source(
            @Nullable VolumeName volume,
            @Nullable SnapshotName snapshot,
            @Nullable VolumeId volumeId,
            @Nullable SnapshotId snapshotId) {
        public static final Source IMAGE = new Source(null, null, null, null);
    }

    /** Chooses the replicas' nodes. With {@code only}, no other node will do. */
    public interface NodeChoice {
        List<Placement> place(VolumeSpec spec, @Nullable NodeRef only);
    }

    /** With {@code onlyNew}, a name that is taken is refused even for the same request again. */
    public Intent create(ViewQueries views, IfMatch ifMatch, boolean onlyNew, Ids ids, NodeChoice nodes) {
        Optional<VolumeView> last = views.lastVolume(name);
        VolumeView existing = last.filter(VolumeView::exists).orElse(null);
        if (onlyNew && existing != null) {
            throw Precondition.nameTaken(name, "There is a volume of that name already");
        }
        Precondition precondition = ifMatch.on(existing == null ? null : existing.id());
        if (existing != null) {
            return Intent.send(repeat(existing, precondition));
        } else if (last.map(VolumeView::deletedBy)
                .flatMap(views::operation)
                .filter(deletion -> !deletion.hasEnded())
                .isPresent()) {
            throw RefusalCode.VOLUME_BUSY.exception(name + " is being deleted.", "Try again when it is gone.");
        }
        CreateVolume create = from == null || from.volume() == null
                ? fresh(views, VolumeId.next(ids), nodes)
                : copy(views, VolumeId.next(ids), nodes, Lookups.volume(views, from.volume()), from);
        return Intent.send(new ClaimName(name, create.volumeId()), create);
    }

    /** {@code defaultSize} is for a clone that names none. */
    public VolumeSpec spec(Size defaultSize, @Nullable VolumeKind ofKind) {
        return new VolumeSpec(
                Objects.requireNonNullElse(size, defaultSize),
                Objects.requireNonNullElse(
                        replicaCount, ofKind == VolumeKind.LOCAL ? 1 : VolumeSpec.DEFAULT_REPLICA_COUNT),
                labels,
                nodeTags,
                ofKind);
    }

    /** A repeat has to get its answer even if the original is gone, so only the source's names count. */
    private RepeatCreate repeat(VolumeView existing, Precondition precondition) {
        VolumeName original = from == null ? null : from.volume();
        if (from != null && original == null) {
            // Two requests that look alike may bring different images, which must not end up in one volume.
            throw RefusalCode.NAME_TAKEN.exception(
                    "There is a volume " + name + " already, and an import makes a new one.",
                    "Choose another name, or delete that volume.");
        } else if (node != null && !homeOf(existing).map(NodeRef::name).equals(Optional.of(node))) {
            throw RefusalCode.NAME_TAKEN.exception(
                    name + " already exists, and is no local volume on " + node + ".", "Choose another name.");
        }
        return new RepeatCreate(
                existing.id(),
                spec(
                        existing.spec().size(),
                        original != null && kind == null ? existing.spec().kind() : kind),
                from == null || original == null
                        ? null
                        : new VolumeSource(new VolumeSource.Original(existing.id(), original, null, from.snapshot())),
                precondition);
    }

    /** An empty volume, or one for an image. */
    private CreateVolume fresh(ViewQueries views, VolumeId id, NodeChoice nodes) {
        requireLocalIfPlaced(VolumeKind.orReplicated(kind));
        if (kind == VolumeKind.LOCAL && from != null) {
            throw LocalLimits.noImages();
        }
        VolumeSpec spec = spec(requireNonNull(size), kind);
        NodeRef only = node == null ? null : Lookups.node(views, node).node();
        return new CreateVolume(id, name, spec, nodes.place(spec, only), from == null ? null : VolumeSource.IMAGE);
    }

    /** A clone has its original's kind, and a local one its node. Neither ever changes, so a view can tell. */
    private CreateVolume copy(ViewQueries views, VolumeId id, NodeChoice nodes, VolumeView original, Source source) {
        Optional<Snapshot> snapshot =
                Optional.ofNullable(source.snapshot()).map(wanted -> Lookups.readySnapshot(original, wanted));
        SnapshotId snapshotId = snapshot.map(Snapshot::id).orElse(null);
        requirePinned(source.volumeId(), original.id());
        requirePinned(source.snapshotId(), snapshotId);
        requireReadable(original);
        if (snapshot.isEmpty()) {
            VolumeChecks.requireAllReachable(views, original);
        }
        if (kind != null && kind != original.spec().kind()) {
            throw LocalLimits.otherKind(original.name(), original.spec().kind());
        }
        requireLocalIfPlaced(original.spec().kind());
        Size least = snapshot.map(Snapshot::sizeBytes).orElse(original.spec().size());
        VolumeSpec spec = spec(least, original.spec().kind());
        NodeRef home = homeOf(original).orElse(null);
        if (least.exceeds(spec.size())) {
            throw RefusalCode.CANNOT_SHRINK.exception(
                    "The original has " + least.bytes() + " bytes, which do not fit in "
                            + spec.size().bytes() + ".",
                    "Ask for " + least + " or more, or leave the size out.");
        } else if (home != null && node != null && !node.equals(home.name())) {
            throw LocalLimits.onlyOn(original.name(), home);
        }
        return new CreateVolume(
                id,
                name,
                spec,
                nodes.place(spec, home),
                new VolumeSource(
                        new VolumeSource.Original(original.id(), original.name(), snapshotId, source.snapshot())));
    }

    private void requireLocalIfPlaced(VolumeKind ofKind) {
        if (node != null && ofKind != VolumeKind.LOCAL) {
            throw RefusalCode.WRONG_KIND.exception(
                    "Only a local volume is created on a named node.",
                    "Set the kind to local, or choose nodes by nodeTags.");
        }
    }

    private static void requireReadable(VolumeView original) {
        if (original.state() == VolumeState.CREATING || original.state() == VolumeState.DELETING) {
            throw RefusalCode.VOLUME_BUSY.exception(
                    original.name() + " is " + TypeNames.spell(original.state()) + ".",
                    "Clone a volume that is ready.");
        } else if (original.health() == Health.FAULTED) {
            throw RefusalCode.VOLUME_FAULTED.exception(
                    "No in-sync replica of " + original.name() + " can be used.", "Wait until one is back.");
        }
    }

    private static void requirePinned(@Nullable Text meant, @Nullable Text found) {
        if (meant != null && !meant.equals(found)) {
            throw RefusalCode.PRECONDITION_FAILED.exception(
                    "The field 'from' names " + meant.value() + ", which is not what has that name now.",
                    "Look at the original again.");
        }
    }

    private static Optional<NodeRef> homeOf(VolumeView volume) {
        return volume.replicas().stream()
                .filter(replica -> volume.spec().local())
                .map(replica -> replica.placement().node())
                .findFirst();
    }
}
