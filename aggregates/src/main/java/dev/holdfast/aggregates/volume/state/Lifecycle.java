package dev.holdfast.aggregates.volume.state;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.VolumeEvent.CreateRequested;
import dev.holdfast.commands.event.VolumeEvent.DeleteRequested;
import dev.holdfast.commands.event.VolumeEvent.VolumeCreated;
import dev.holdfast.commands.event.VolumeEvent.VolumeDeleted;
import dev.holdfast.commands.event.VolumeEvent.VolumeUpdated;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.VolumeSpec;

/** Whether a volume exists, and what was asked of it. */
public sealed interface Lifecycle {
    /** How far along its life the volume is. */
    enum Stage {
        CREATING,
        READY,
        DELETING,
        DELETED
    }

    record Absent() implements Lifecycle {}

    /** {@code firstSpec} and {@code createdBy} are kept so that a late repeat of the create gets its first answer. */
    record Present(
            VolumeId id, VolumeName name, Stage stage, VolumeSpec spec, VolumeSpec firstSpec, OperationId createdBy)
            implements Lifecycle {
        private Present with(Stage nextStage, VolumeSpec nextSpec) {
            return new Present(id, name, nextStage, nextSpec, firstSpec, createdBy);
        }
    }

    default Lifecycle on(Recorded recorded) {
        Event event = recorded.event();
        if (event instanceof CreateRequested create) {
            VolumeSpec spec = create.spec();
            return new Present(
                    create.volumeId(),
                    create.name(),
                    Stage.CREATING,
                    spec,
                    spec,
                    requireNonNull(recorded.origin().operationId()));
        }
        if (!(this instanceof Present now)) {
            return this;
        }
        if (event instanceof VolumeCreated) {
            return now.with(Stage.READY, now.spec());
        } else if (event instanceof VolumeUpdated updated) {
            return now.with(now.stage(), updated.applyTo(now.spec()));
        } else if (event instanceof DeleteRequested) {
            return now.with(Stage.DELETING, now.spec());
        } else if (event instanceof VolumeDeleted) {
            return now.with(Stage.DELETED, now.spec());
        }
        return now.with(now.stage(), LayoutFold.resize(now.spec(), event));
    }
}
