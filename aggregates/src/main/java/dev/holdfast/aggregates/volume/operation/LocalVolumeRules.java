package dev.holdfast.aggregates.volume.operation;

import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.VolumeCommand.AttachVolume;
import dev.holdfast.commands.VolumeCommand.CreateVolume;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.volume.LocalLimits;
import java.util.List;

/**
 * What sets a local volume apart. It follows every rule of a volume with one replica, and its node reads the same orders in
 * its own way: the engine is a mount, and a layer is a ZFS snapshot. These are the requests that it has no way to carry out.
 */
public final class LocalVolumeRules {
    private LocalVolumeRules() {}

    public static void checkCreate(CreateVolume command) {
        VolumeSource from = command.from();
        if (command.spec().local() && from != null && from.copyOf() == null) {
            throw from.restore() == null ? LocalLimits.noImages() : LocalLimits.noBackups();
        }
    }

    public static void checkAttach(Volume volume, AttachVolume command) {
        if (!volume.isLocal()) {
            return;
        }
        for (Replica replica : volume.replicas().inSync()) {
            if (!replica.node().id().equals(command.node().id())) {
                throw LocalLimits.onlyOn(volume.name(), replica.node());
            }
        }
        if (volume.clientAttachment()
                .filter(current -> current.id().equals(command.replaces()))
                .isPresent()) {
            throw LocalLimits.noTakeover(volume.name());
        }
    }

    public static void checkRead(Volume volume, OperationKind reader) {
        if (volume.isLocal() && reader == OperationKind.EXPORT) {
            throw LocalLimits.noImages();
        } else if (volume.isLocal() && reader == OperationKind.BACKUP) {
            throw LocalLimits.noBackups();
        }
    }

    /** ZFS rolls back past a snapshot only by destroying it. */
    public static void checkRevert(Volume volume, Snapshot target) {
        List<Snapshot> all = volume.layout().snapshots();
        List<Snapshot> later = all.subList(all.indexOf(target) + 1, all.size());
        if (!volume.isLocal() || later.isEmpty()) {
            return;
        }
        List<SnapshotName> staying = later.stream()
                .filter(snapshot -> !snapshot.temporary() && !snapshot.is(SnapshotState.DELETING))
                .map(Snapshot::name)
                .toList();
        throw staying.isEmpty()
                ? RefusalCode.VOLUME_BUSY.exception(
                        volume.name() + " has a later snapshot that is about to be deleted.",
                        "Try again when it is gone.")
                : LocalLimits.laterSnapshots(target.name(), staying);
    }
}
