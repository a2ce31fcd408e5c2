package dev.holdfast.sagas.flow;

import dev.holdfast.commands.NodeCommand.ReserveSpace;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Placement;

/** A volume's operation, at one of its events. Conditions and reservations read the event that their flow's {@code on} names. */
public record VolumeRun(VolumeId volumeId, OperationId operationId, Event event, Settings settings) {
    public <E extends Event> E event(Class<E> type) {
        return type.cast(event);
    }

    public ReserveSpace spaceFor(Placement replica, Size size) {
        return new ReserveSpace(
                replica.node().id(),
                replica.diskId(),
                volumeId,
                replica.replicaId(),
                size,
                settings.overProvisionPercent());
    }
}
