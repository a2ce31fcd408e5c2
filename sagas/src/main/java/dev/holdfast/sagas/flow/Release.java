package dev.holdfast.sagas.flow;

import dev.holdfast.commands.Command;
import dev.holdfast.commands.NameCommand.ReleaseName;
import dev.holdfast.commands.NodeCommand.AdjustSpace;
import dev.holdfast.commands.NodeCommand.ReleaseSlot;
import dev.holdfast.commands.NodeCommand.ReleaseSpace;
import dev.holdfast.commands.TargetCommand.DiscardBackup;
import dev.holdfast.commands.VolumeCommand.ReleaseOriginal;
import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.event.BackupEvent.BackupAbandoned;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.ExpansionEvent.ExpansionUndone;
import dev.holdfast.commands.event.RebuildEvent;
import dev.holdfast.commands.event.RebuildEvent.RebuildStarted;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDeleted;
import dev.holdfast.commands.event.SpaceEvent.SpaceNeeded;
import dev.holdfast.commands.event.TransferEvent.SourceReleased;
import dev.holdfast.commands.event.VolumeEvent.VolumeDeleted;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Placement;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Gives back what a volume held on another aggregate, at the event that makes it needless. That may be long after the operation
 * has ended, as when a node that was away confirms a deletion.
 */
public enum Release {
    NAME,
    SPACE,
    /** It also tells a node of a need that has grown by itself. */
    SPARE_SPACE,
    REBUILD_SLOT,
    ORIGINAL,
    /** What an abandoned backup has stored on its target. */
    PARTIAL_BACKUP;

    /** {@code aggregateId} is that of the event's aggregate. */
    public Optional<Command> after(Event event, String aggregateId) {
        return Optional.ofNullable(
                switch (this) {
                    case NAME ->
                        event instanceof VolumeDeleted deleted
                                ? new ReleaseName(deleted.name(), new VolumeId(aggregateId))
                                : null;
                    case SPACE ->
                        event instanceof ReplicaDeleted deleted
                                ? new ReleaseSpace(deleted.node().id(), deleted.replicaId())
                                : null;
                    case SPARE_SPACE -> adjustment(event);
                    case REBUILD_SLOT ->
                        event instanceof RebuildEvent rebuild && !(event instanceof RebuildStarted)
                                ? new ReleaseSlot(rebuild.target().node().id(), rebuild.rebuildId())
                                : null;
                    case PARTIAL_BACKUP ->
                        event instanceof BackupAbandoned backup && backup.begun()
                                ? new DiscardBackup(
                                        backup.target(),
                                        new BackupRef(new VolumeId(aggregateId), backup.backupId()),
                                        backup.name())
                                : null;
                    case ORIGINAL ->
                        event instanceof SourceReleased released
                                ? new ReleaseOriginal(
                                        released.originalId(),
                                        new VolumeId(aggregateId),
                                        released.filled(),
                                        released.reason())
                                : null;
                });
    }

    private static @Nullable Command adjustment(Event event) {
        if (event instanceof SpaceNeeded needed) {
            return adjust(needed.replica(), needed.sizeBytes());
        }
        return event instanceof ExpansionUndone undone ? adjust(undone.replica(), undone.sizeBytes()) : null;
    }

    private static Command adjust(Placement replica, Size size) {
        return new AdjustSpace(replica.node().id(), replica.replicaId(), size);
    }
}
