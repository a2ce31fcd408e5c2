package dev.holdfast.aggregates.volume.state;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.RecoveryEvent.VolumeAdopted;
import dev.holdfast.commands.event.VolumeEvent.HealthChanged;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.snapshot.Layout;
import dev.holdfast.commands.snapshot.Shape;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import java.util.Optional;

/** A volume's state. It is one aggregate because fencing needs one epoch; each part follows the events by itself. */
public record Volume(
        Lifecycle lifecycle,
        Health health,
        ReplicaSet replicas,
        Rejoinable rejoinable,
        Permit permit,
        Optional<Attachment> attachment,
        Engine engine,
        Operations operations,
        OpenOrders orders,
        Layout layout,
        ReplicaLayers layering,
        Reservations reservations,
        Scrubbing scrubbing,
        LastBackups lastBackups,
        long revision) {
    public static final Volume ABSENT = new Volume(
            new Lifecycle.Absent(),
            Health.UNKNOWN,
            ReplicaSet.EMPTY,
            Rejoinable.NONE,
            Permit.NONE,
            Optional.empty(),
            Engine.NONE,
            Operations.NONE,
            OpenOrders.NONE,
            Layout.PLAIN,
            ReplicaLayers.NONE,
            Reservations.NONE,
            Scrubbing.NONE,
            LastBackups.NONE,
            0);

    public Volume on(Recorded recorded) {
        Event event = recorded.event();
        if (event instanceof VolumeAdopted adopted) {
            return AdoptionFold.adopted(
                    this, adopted, requireNonNull(recorded.origin().operationId()));
        }
        return new Volume(
                lifecycle.on(recorded),
                event instanceof HealthChanged changed ? changed.to() : health,
                replicas.on(event, engine.epoch()),
                rejoinable.on(event, this),
                permit.on(event, this),
                Attachment.on(attachment, recorded),
                engine.on(event),
                operations.on(recorded, engine.epoch(), replicas),
                orders.on(recorded),
                LayoutFold.after(layout, event, null),
                layering.on(event, this),
                reservations.on(recorded, this),
                scrubbing.on(event, this),
                lastBackups.on(recorded),
                EventTypes.raisesRevision(event) ? revision + 1 : revision);
    }

    public Lifecycle.Present present() {
        if (lifecycle instanceof Lifecycle.Present present) {
            return present;
        }
        throw new IllegalStateException("The volume has not been created");
    }

    public VolumeId id() {
        return present().id();
    }

    public VolumeName name() {
        return present().name();
    }

    public Size size() {
        return present().spec().size();
    }

    /** The volume's size and what the snapshots hold, or more while an operation needs it. It also answers for a replica that is yet to be made. */
    public Size spaceNeededBy(ReplicaId replica) {
        return reservations.neededBy(replica, this);
    }

    public boolean isLocal() {
        return present().spec().local();
    }

    public Shape shape() {
        return new Shape(size(), layout.revertId());
    }

    /** Whether the running engine may be writing to the layer under the top one. Only a new epoch settles that. */
    public boolean isUnswitched() {
        return epoch().equals(layering.unswitchedIn());
    }

    public Epoch epoch() {
        return engine.epoch();
    }

    public boolean is(Lifecycle.Stage stage) {
        return lifecycle instanceof Lifecycle.Present present && present.stage() == stage;
    }

    public boolean is(Attachment.Phase phase) {
        return attachment.filter(current -> current.phase() == phase).isPresent();
    }

    /** The attachment that users see, which a repair's is not. */
    public Optional<Attachment> clientAttachment() {
        return attachment.filter(current -> current.phase() != Attachment.Phase.REPAIRING);
    }

    /** Whether the only engine that can still acknowledge a write is the one of the current epoch. */
    public boolean isSettled() {
        return attachment.isEmpty() || engine.isRunning();
    }

    /** Whether it is settled, and no engine that is gone may have dropped a replica without the log's knowing. */
    public boolean isSetKnown() {
        return isSettled() && (engine.isRunning() || !permit.isOpen());
    }

    public boolean hasEveryReplica() {
        return !isShortOfReplicas()
                && replicas().having(Replica.Standing.FAILED).isEmpty();
    }

    public boolean isShortOfReplicas() {
        return replicas.inSync().size() < present().spec().replicaCount();
    }

    /** The snapshot that a clone, an export or a backup reads, or that a standby follows a backup over. */
    public Optional<Snapshot> snapshotReadBy(Operation operation) {
        return layout.find(operation.snapshotRead());
    }
}
