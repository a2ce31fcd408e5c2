package dev.holdfast.sagas.flow;

import dev.holdfast.commands.NodeCommand.ReserveSpace;
import dev.holdfast.commands.NodeCommand.ResizeSpace;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.SpaceEvent;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Placement;
import java.util.List;

/** A volume's operation, at one of its events. Conditions and reservations read the event that their flow's {@code on} names. */
public record VolumeRun(VolumeId volumeId, OperationId operationId, Event event, Settings settings) {
    public <E extends Event> E event(Class<E> type) {
        return type.cast(event);
    }

    /** What a {@link SpaceEvent.SpaceRequested} asks for. */
    public List<ResizeSpace> requestedSpace() {
        return moreSpaceFor(event(SpaceEvent.SpaceRequested.class).needs());
    }

    public List<ResizeSpace> moreSpaceFor(List<SpaceEvent.Need> needs) {
        return needs.stream()
                .map(need -> new ResizeSpace(
                        need.replica().node().id(),
                        need.replica().replicaId(),
                        need.sizeBytes(),
                        settings.overProvisionPercent()))
                .toList();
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
