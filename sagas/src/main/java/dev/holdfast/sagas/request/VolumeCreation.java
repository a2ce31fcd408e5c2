package dev.holdfast.sagas.request;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.NameCommand.ClaimName;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.CreateVolume;
import dev.holdfast.commands.VolumeCommand.RepeatCreate;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.RestorePoint;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Text;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.LocalLimits;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.ViewQueries;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.projections.volume.VolumeView;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The rules for a request to create a volume. Only a clone or a restore can do without a size. */
public record VolumeCreation(VolumeName name, VolumeRequest request) {
    public VolumeCreation {
        SourceRequest from = request.from();
        if (from != null && !from.namesOneSource()) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "The field 'from' has to name one volume, one backup or an image.",
                    "Give {\"volume\": \"db\"}, with a \"snapshot\" or without; {\"target\": \"s3\", \"backup\": \"bak-...\"}; or {\"image\": true}.");
        }
    }

    /** Reads a target's list, or at least the part that has that backup. */
    public interface Listing {
        List<Backup> with(TargetView target, BackupId backup);
    }

    /** Chooses the replicas' nodes. With {@code only}, no other node will do. */
    public interface NodeChoice {
        List<Placement> place(VolumeSpec spec, @Nullable NodeRef only);
    }

    /** With {@code onlyNew}, a name that is taken is refused even for the same request again. {@code backups} is asked only for a new restore. */
    public Intent create(
            ViewQueries views, IfMatch ifMatch, boolean onlyNew, Ids ids, NodeChoice nodes, Listing backups) {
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
        SourceRequest from = request.from();

        if (from == null || from.volume() == null) {
            VolumeId id = VolumeId.next(ids);
            CreateVolume create = from == null || from.backup() == null
                    ? fresh(views, id, nodes)
                    : restore(id, nodes, BackupRequests.target(views, requireNonNull(from.target())), from, backups);
            return Intent.send(new ClaimName(name, create.volumeId()), create);
        }
        VolumeView original = Lookups.volume(views, from.volume());
        requireReadable(original);
        List<ReplicaId> absent = from.snapshot() == null ? VolumeChecks.absentReplicas(views, original) : List.of();
        CreateVolume create = copy(VolumeId.next(ids), nodes, original, from);
        ClaimName claim = new ClaimName(name, create.volumeId());
        return absent.isEmpty()
                ? Intent.send(claim, create)
                : Intent.send(claim, new VolumeCommand.GoOnWithout(original.id(), absent), create);
    }

    /** A repeat has to get its answer even if the original is gone, so only the source's names count. */
    private RepeatCreate repeat(VolumeView existing, Precondition precondition) {
        SourceRequest from = request.from();
        NodeName node = request.node();
        VolumeName original = from == null ? null : from.volume();
        if (from != null && from.backup() != null) {
            return repeatRestore(existing, from, precondition);
        } else if (from != null && original == null) {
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
                request.spec(
                        existing.spec().size(),
                        original != null && request.kind() == null
                                ? existing.spec().kind()
                                : request.kind()),
                from == null || original == null
                        ? null
                        : new VolumeSource(new VolumeSource.Original(existing.id(), original, null, from.snapshot())),
                precondition);
    }

    /** What the request leaves out came from the backup, which may be gone. */
    private RepeatCreate repeatRestore(VolumeView existing, SourceRequest from, Precondition precondition) {
        VolumeSource source = existing.layout().source();
        VolumeSource.Restore restore = source == null ? null : source.restore();
        boolean same = restore != null
                && restore.point().id().equals(from.backup())
                && restore.asStandby() == Boolean.TRUE.equals(from.standby());
        if (!same) {
            throw RefusalCode.NAME_TAKEN.exception(
                    name + " already exists, and was created from " + VolumeSource.describe(source) + ".",
                    "A restore makes a new volume, so choose another name.");
        }
        return new RepeatCreate(existing.id(), over(existing.spec()), source, precondition);
    }

    private CreateVolume restore(
            VolumeId id, NodeChoice nodes, TargetView target, SourceRequest from, Listing backups) {
        if (request.kind() == VolumeKind.LOCAL) {
            throw LocalLimits.noBackups();
        }
        requireLocalIfPlaced(VolumeKind.REPLICATED);
        BackupId wanted = requireNonNull(from.backup());
        Backup backup = BackupRequests.ready(target, backups.with(target, wanted), wanted);
        VolumeSpec spec = over(new VolumeSpec(
                backup.sizeBytes(), backup.replicaCount(), backup.labels(), List.of(), VolumeKind.REPLICATED));
        requireFit("backup", backup.sizeBytes(), spec);
        VolumeSource source =
                VolumeSource.of(RestorePoint.of(target.name(), backup), Boolean.TRUE.equals(from.standby()));
        return new CreateVolume(id, name, spec, nodes.place(spec, null), source);
    }

    /** A restore's labels are added to those that the volume had. */
    private VolumeSpec over(VolumeSpec old) {
        Map<String, String> labels = new TreeMap<>(old.labels());
        labels.putAll(request.applyTo(old).labels());
        return request.labelled(labels).applyTo(old);
    }

    private static void requireFit(String source, Size least, VolumeSpec spec) {
        if (least.exceeds(spec.size())) {
            throw RefusalCode.CANNOT_SHRINK.exception(
                    "The " + source + " has " + least.bytes() + " bytes, which do not fit in "
                            + spec.size().bytes() + ".",
                    "Ask for " + least + " or more, or leave the size out.");
        }
    }

    /** An empty volume, or one for an image. */
    private CreateVolume fresh(ViewQueries views, VolumeId id, NodeChoice nodes) {
        requireLocalIfPlaced(VolumeKind.orReplicated(request.kind()));
        VolumeSource source = request.from() == null ? null : VolumeSource.IMAGE;
        if (request.kind() == VolumeKind.LOCAL && source != null) {
            throw LocalLimits.noImages();
        }
        VolumeSpec spec = request.spec(requireNonNull(request.size()), request.kind());
        NodeRef only = request.node() == null
                ? null
                : Lookups.node(views, request.node()).node();
        return new CreateVolume(id, name, spec, nodes.place(spec, only), source);
    }

    /** A clone has its original's kind, and a local one its node. Neither ever changes, so a view can tell. */
    private CreateVolume copy(VolumeId id, NodeChoice nodes, VolumeView original, SourceRequest source) {
        Optional<Snapshot> snapshot =
                Optional.ofNullable(source.snapshot()).map(wanted -> Lookups.readySnapshot(original, wanted));
        SnapshotId snapshotId = snapshot.map(Snapshot::id).orElse(null);
        requirePinned(source.volumeId(), original.id());
        requirePinned(source.snapshotId(), snapshotId);

        if (request.kind() != null && request.kind() != original.spec().kind()) {
            throw LocalLimits.otherKind(original.name(), original.spec().kind());
        }
        requireLocalIfPlaced(original.spec().kind());
        Size least = snapshot.map(Snapshot::sizeBytes).orElse(original.spec().size());
        VolumeSpec spec = request.spec(least, original.spec().kind());
        NodeRef home = homeOf(original).orElse(null);
        requireFit("original", least, spec);
        if (home != null && request.node() != null && !request.node().equals(home.name())) {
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
        if (request.node() != null && ofKind != VolumeKind.LOCAL) {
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
