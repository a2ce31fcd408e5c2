package dev.holdfast.sagas;

import dev.holdfast.commands.Command;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.RebuildEvent;
import dev.holdfast.commands.event.RebuildEvent.RebuildStarted;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDeleted;
import dev.holdfast.commands.event.VolumeEvent.VolumeDeleted;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.NodeCommand.ReleaseSlot;
import dev.holdfast.commands.node.NodeCommand.ReleaseSpace;
import dev.holdfast.commands.volume.NameCommand.ReleaseName;
import java.util.Optional;

/**
 * Gives back what a volume held elsewhere. It belongs to no operation, because a node that was away may confirm a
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
        }
        return Optional.empty();
    }
}
