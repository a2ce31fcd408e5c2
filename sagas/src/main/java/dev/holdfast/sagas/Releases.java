package dev.holdfast.sagas;

import dev.holdfast.commands.Command;
import dev.holdfast.commands.NameCommand.ReleaseName;
import dev.holdfast.commands.NodeCommand;
import dev.holdfast.commands.NodeCommand.ReleaseSlot;
import dev.holdfast.commands.NodeCommand.ReleaseSpace;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.ExpansionEvent;
import dev.holdfast.commands.event.RebuildEvent;
import dev.holdfast.commands.event.RebuildEvent.RebuildStarted;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDeleted;
import dev.holdfast.commands.event.TransferEvent;
import dev.holdfast.commands.event.VolumeEvent.VolumeDeleted;
import dev.holdfast.commands.id.VolumeId;
import java.util.Optional;

/**
 * Gives back what a volume held elsewhere, and carries word between a clone and its original. It belongs to no operation, because a node that was away may confirm a
 * deletion long after the operation has ended. It runs in log order with the sagas, so an operation that waits for a
 * deletion ends after the release.
 */
public final class Releases {
    private Releases() {}

    public static Optional<Command> after(Event event, String aggregateId) {
        if (event instanceof ReplicaDeleted deleted) {
            return Optional.of(new ReleaseSpace(deleted.node().id(), deleted.replicaId()));
        } else if (event instanceof RebuildEvent rebuild && !(event instanceof RebuildStarted)) {
            return Optional.of(new ReleaseSlot(rebuild.target().node().id(), rebuild.rebuildId()));
        } else if (event instanceof VolumeDeleted deleted) {
            return Optional.of(new ReleaseName(deleted.name(), new VolumeId(aggregateId)));
        } else if (event instanceof ExpansionEvent.ExpansionUndone undone) {
            return Optional.of(new NodeCommand.ResizeSpace(
                    undone.replica().node().id(), undone.replica().replicaId(), undone.sizeBytes(), 0));
        } else if (event instanceof TransferEvent.SourceReleased released) {
            return Optional.of(new VolumeCommand.ReleaseOriginal(
                    released.originalId(), new VolumeId(aggregateId), released.filled()));
        } else if (event instanceof TransferEvent.TransferServed served && served.cloneId() != null) {
            return Optional.of(new VolumeCommand.SupplySource(served.cloneId(), served.endpoint(), served.sizeBytes()));
        } else if (event instanceof TransferEvent.TransferBrokenOff broken) {
            return Optional.of(new VolumeCommand.LoseSource(broken.cloneId(), broken.reason()));
        }
        return Optional.empty();
    }
}
