package dev.holdfast.server.http;

import dev.holdfast.api.http.SourceRequest;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Text;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.store.Views;
import dev.holdfast.projections.volume.VolumeView;
import org.jspecify.annotations.Nullable;

/** From the {@code from} of a create to the identities that it means. */
final class Sources {
    private static final String EXAMPLE =
            "Give {\"volume\": \"db\"}, with a \"snapshot\" or without, or {\"image\": true}.";

    /** {@code sizeBytes} is the least that the new volume can have, if that is known. */
    record Found(VolumeSource source, @Nullable Size sizeBytes) {}

    private Sources() {}

    static Found find(Views current, SourceRequest from) {
        VolumeName name = volumeOf(from);
        LayoutChecks.requireCapable(current);
        if (name == null) {
            return new Found(VolumeSource.IMAGE, null);
        }
        VolumeView original = VolumeIntents.find(current, name);
        Snapshot snapshot = from.snapshot() == null ? null : LayoutChecks.ready(original, from.snapshot());
        requirePinned(from.volumeId(), original.id());
        requirePinned(from.snapshotId(), snapshot == null ? null : snapshot.id());
        if (original.state() == VolumeState.CREATING || original.state() == VolumeState.DELETING) {
            throw RefusalCode.VOLUME_BUSY
                    .because(name + " is " + TypeNames.spell(original.state()) + ".", "Clone a volume that is ready.")
                    .exception();
        } else if (original.health() == Health.FAULTED) {
            throw RefusalCode.VOLUME_FAULTED
                    .because("No in-sync replica of " + name + " can be used.", "Wait until one is back.")
                    .exception();
        } else if (snapshot == null) {
            LayoutChecks.requireAllReachable(current, original);
            return new Found(
                    new VolumeSource(new VolumeSource.Original(original.id(), name, null, null)),
                    original.spec().size());
        }
        return new Found(
                new VolumeSource(new VolumeSource.Original(original.id(), name, snapshot.id(), snapshot.name())),
                snapshot.sizeBytes());
    }

    /** For a repeated create, which has to get its answer even if the original is gone. Only the names count. */
    static VolumeSource repeated(VolumeView existing, SourceRequest from) {
        VolumeName name = volumeOf(from);
        return name == null
                ? VolumeSource.IMAGE
                : new VolumeSource(new VolumeSource.Original(existing.id(), name, null, from.snapshot()));
    }

    static @Nullable SourceRequest present(@Nullable VolumeSource source) {
        if (source == null) {
            return null;
        }
        VolumeSource.Original original = source.copyOf();
        return original == null
                ? SourceRequest.IMAGE
                : new SourceRequest(
                        original.volume(), original.snapshot(), original.volumeId(), original.snapshotId(), false);
    }

    private static @Nullable VolumeName volumeOf(SourceRequest from) {
        boolean image = Boolean.TRUE.equals(from.image());
        if (image ? !from.equals(SourceRequest.IMAGE) : from.volume() == null) {
            throw RefusalCode.INVALID_VALUE
                    .because("The field 'from' has to name either a volume or an image.", EXAMPLE)
                    .exception();
        }
        return from.volume();
    }

    private static void requirePinned(@Nullable Text meant, @Nullable Text found) {
        if (meant != null && !meant.equals(found)) {
            throw RefusalCode.PRECONDITION_FAILED
                    .because(
                            "The field 'from' names " + meant.value() + ", which is not what has that name now.",
                            "Look at the original again.")
                    .exception();
        }
    }
}
