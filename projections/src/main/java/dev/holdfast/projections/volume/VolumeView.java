package dev.holdfast.projections.volume;

import dev.holdfast.aggregates.volume.state.LayoutFold;
import dev.holdfast.commands.backup.RestorePoint;
import dev.holdfast.commands.backup.Standby;
import dev.holdfast.commands.event.EngineEvent.EngineRequested;
import dev.holdfast.commands.event.EngineEvent.EngineRetired;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.event.ExpansionEvent;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.RecoveryEvent.VolumeAdopted;
import dev.holdfast.commands.event.VolumeEvent.AttachRequested;
import dev.holdfast.commands.event.VolumeEvent.CreateRequested;
import dev.holdfast.commands.event.VolumeEvent.DeleteRequested;
import dev.holdfast.commands.event.VolumeEvent.DetachRequested;
import dev.holdfast.commands.event.VolumeEvent.HealthChanged;
import dev.holdfast.commands.event.VolumeEvent.IoHeld;
import dev.holdfast.commands.event.VolumeEvent.IoResumed;
import dev.holdfast.commands.event.VolumeEvent.VolumeAttached;
import dev.holdfast.commands.event.VolumeEvent.VolumeCreated;
import dev.holdfast.commands.event.VolumeEvent.VolumeDeleted;
import dev.holdfast.commands.event.VolumeEvent.VolumeDetached;
import dev.holdfast.commands.event.VolumeEvent.VolumeUpdated;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.Layout;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.commands.volume.VolumeState;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A volume as its own events have it.
 *
 * @param health of its replicas, as recorded at {@code healthSince}. Users are told its {@link VolumeHealth}.
 * @param deletedBy the operation that ended it
 */
public record VolumeView(
        VolumeId id,
        VolumeName name,
        Instant createdAt,
        long revision,
        VolumeSpec spec,
        VolumeState state,
        Health health,
        @Nullable Instant healthSince,
        Epoch epoch,
        @Nullable AttachmentView attachment,
        List<ReplicaView> replicas,
        List<RejoinView> rejoins,
        RepairsView repairs,
        @Nullable OperationId deletedBy,
        Layout layout,
        ChoresView chores,
        ScrubsView scrubs,
        BackupsView backups) {
    /** The rows of 0.3.0 know of no scrubs or backups. */
    public VolumeView {
        scrubs = Objects.requireNonNullElse(scrubs, ScrubsView.NONE);
        backups = Objects.requireNonNullElse(backups, BackupsView.NONE);
    }

    /** The size that a client gets when it connects to the attachment's URI. */
    public @Nullable Size clientSize(AttachmentView attachment) {
        return spec.local() ? spec.size() : Objects.requireNonNullElse(attachment.sizeBytes(), spec.size());
    }

    /** {@code sizeBytes} is what its URI serves. It is absent unless the volume has been expanded since it was attached. */
    public record AttachmentView(
            AttachmentId id,
            NodeRef node,
            @Nullable String uri,
            @Nullable Size sizeBytes,
            @Nullable Instant heldSince) {
        public AttachmentView(AttachmentId id, NodeRef node, @Nullable String uri) {
            this(id, node, uri, null, null);
        }

        private AttachmentView sized(Size size) {
            return new AttachmentView(id, node, uri, size, heldSince);
        }

        private AttachmentView held(@Nullable Instant since) {
            return new AttachmentView(id, node, uri, sizeBytes, since);
        }
    }

    /** Null until the volume's first event of its own. */
    public static @Nullable VolumeView fold(@Nullable VolumeView view, Logged logged) {
        if (logged.event() instanceof CreateRequested create) {
            return new VolumeView(
                    create.volumeId(),
                    create.name(),
                    logged.time(),
                    1,
                    create.spec(),
                    VolumeState.CREATING,
                    Health.UNKNOWN,
                    null,
                    Epoch.FIRST,
                    null,
                    create.replicas().stream()
                            .map(placement -> new ReplicaView(placement, ReplicaState.CREATING, false, logged.time()))
                            .toList(),
                    List.of(),
                    RepairsView.NONE,
                    null,
                    LayoutFold.after(Layout.PLAIN, create, logged.time()),
                    ChoresView.NONE,
                    ScrubsView.NONE,
                    BackupsView.NONE);
        }
        if (logged.event() instanceof VolumeAdopted adopted) {
            return AdoptedView.of(view, adopted, logged.time());
        }
        return view == null ? null : view.on(logged);
    }

    private VolumeView on(Logged logged) {
        Event event = logged.event();
        return new VolumeView(
                id,
                name,
                createdAt,
                EventTypes.raisesRevision(event) ? revision + 1 : revision,
                event instanceof VolumeUpdated updated ? updated.applyTo(spec) : LayoutFold.resize(spec, event),
                stateAfter(event),
                event instanceof HealthChanged changed ? changed.to() : health,
                event instanceof HealthChanged ? logged.time() : healthSince,
                epochAfter(event),
                attachmentAfter(event, logged.time()),
                ReplicaView.fold(replicas, logged),
                RejoinView.fold(this, logged),
                repairs.on(logged),
                event instanceof VolumeDeleted ? logged.recorded().origin().operationId() : deletedBy,
                LayoutFold.after(layout, event, logged.time()),
                chores.on(logged, layout),
                scrubs.on(logged),
                backups.on(logged));
    }

    /** Those of its in-sync replicas, and the one that it is attached to. */
    public List<NodeRef> nodesInUse() {
        return Stream.concat(
                        replicas.stream()
                                .filter(replica -> replica.state() == ReplicaState.IN_SYNC)
                                .map(replica -> replica.placement().node()),
                        Stream.ofNullable(attachment).map(AttachmentView::node))
                .distinct()
                .toList();
    }

    /** The in-sync replicas that are away, if work on the layers may go on without them: the engine's node and half of them have to be there. */
    public Optional<List<ReplicaId>> dispensable(Predicate<NodeRef> isAway) {
        List<ReplicaView> inSync = replicas.stream()
                .filter(replica -> replica.state() == ReplicaState.IN_SYNC)
                .toList();
        List<ReplicaId> absent = inSync.stream()
                .filter(replica -> isAway.test(replica.placement().node()))
                .map(ReplicaView::id)
                .toList();
        return 2 * absent.size() > inSync.size() || (attachment != null && isAway.test(attachment.node()))
                ? Optional.empty()
                : Optional.of(absent);
    }

    /** The backup that its replicas are reading, for a restore or as a standby. */
    public Optional<RestorePoint> restoring() {
        return state == VolumeState.CREATING
                ? Optional.ofNullable(layout.source())
                        .map(VolumeSource::restore)
                        .map(VolumeSource.Restore::point)
                : backups.following().stream().map(BackupsView.Following::point).findAny();
    }

    public List<TargetName> targetsInUse() {
        return Stream.concat(
                        backups.running().stream()
                                .map(running -> running.request().target()),
                        restoring().or(() -> layout.standby().map(Standby::point)).map(RestorePoint::target).stream())
                .toList();
    }

    public Size requestedSize() {
        return Objects.requireNonNullElse(layout.requestedSizeBytes(), spec.size());
    }

    /** Whether the planner may have to take or delete a snapshot, or give up on a node. */
    public boolean hasChores() {
        return !layout.schedules().isEmpty()
                || !chores.schedules().skipped().isEmpty()
                || !layout.in(SnapshotState.DELETING).isEmpty()
                || !chores.awaited().isEmpty();
    }

    /** As far as is known, when it got the schedule's present times and target. */
    public Instant scheduledSince(Schedule schedule) {
        return chores.schedules().since().getOrDefault(schedule.name().value(), createdAt);
    }

    /** Not while a snapshot waits for a resync: a revert may be queued behind it, and then nothing would ever end. */
    public boolean holdsUpRepairs() {
        boolean resyncAwaited = !layout.in(SnapshotState.CREATING).isEmpty()
                && replicas.stream().anyMatch(ReplicaView::resyncing)
                && repairs.running().isEmpty();
        return !repairs.busyWith().isEmpty() && !resyncAwaited;
    }

    public boolean exists() {
        return deletedBy == null;
    }

    /** Whether anything differs from a volume with just the replicas that were asked for, all alike. */
    public boolean needsAttention() {
        boolean whole = health == Health.HEALTHY && replicas.size() == spec.replicaCount();
        return (!whole || lacksLocalReplica()) && state != VolumeState.CREATING && state != VolumeState.DELETING;
    }

    private boolean lacksLocalReplica() {
        AttachmentView attached = attachment;
        return attached != null
                && VolumeSpec.wantsLocalReplica(spec.labels())
                && replicas.stream()
                        .noneMatch(replica -> replica.placement().node().equals(attached.node()));
    }

    private VolumeState stateAfter(Event event) {
        if (event instanceof DeleteRequested) {
            return VolumeState.DELETING;
        } else if (event instanceof VolumeCreated || event instanceof VolumeDetached) {
            return VolumeState.DETACHED;
        } else if (event instanceof AttachRequested) {
            return VolumeState.ATTACHING;
        } else if (event instanceof VolumeAttached) {
            return VolumeState.ATTACHED;
        }
        return event instanceof DetachRequested ? VolumeState.DETACHING : state;
    }

    private Epoch epochAfter(Event event) {
        if (event instanceof EngineRequested requested) {
            return requested.epoch();
        }
        return event instanceof EngineRetired retired ? retired.epoch() : epoch;
    }

    private @Nullable AttachmentView attachmentAfter(Event event, Instant time) {
        if (event instanceof AttachRequested requested) {
            return new AttachmentView(requested.attachmentId(), requested.node(), null);
        } else if (event instanceof VolumeAttached attached) {
            return new AttachmentView(attached.attachmentId(), attached.node(), attached.uri());
        } else if (event instanceof ExpansionEvent.VolumeExpanded expanded
                && attachment != null
                && attachment.sizeBytes() == null) {
            return attachment.sized(expanded.fromBytes());
        }
        if (event instanceof OrderEvent.OrderAnswered answered
                && answered.outcome() instanceof Outcome.Started started
                && attachment != null
                && attachment.sizeBytes() != null
                && started.clientBytes() != null) {
            return attachment.sized(started.clientBytes());
        } else if (attachment != null && (event instanceof IoHeld || event instanceof IoResumed)) {
            return attachment.held(event instanceof IoHeld ? time : null);
        }
        return event instanceof VolumeDetached ? null : attachment;
    }
}
