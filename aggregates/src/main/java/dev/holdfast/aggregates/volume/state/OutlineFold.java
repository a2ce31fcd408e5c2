package dev.holdfast.aggregates.volume.state;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.RecoveryEvent.VolumeAdopted;
import dev.holdfast.commands.event.ReplicaEvent;
import dev.holdfast.commands.event.VolumeEvent;
import dev.holdfast.commands.event.VolumeEvent.AttachRequested;
import dev.holdfast.commands.event.VolumeEvent.CreateRequested;
import dev.holdfast.commands.event.VolumeEvent.VolumeAttached;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.recovery.RecordPosition;
import dev.holdfast.commands.recovery.VolumeOutline;
import dev.holdfast.commands.recovery.VolumeOutline.Client;
import dev.holdfast.commands.recovery.VolumeOutline.Copy;
import dev.holdfast.commands.recovery.VolumeOutline.Stage;
import dev.holdfast.commands.recovery.VolumeOutline.Trust;
import dev.holdfast.commands.scrub.Disputes;
import dev.holdfast.commands.snapshot.Layout;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Follows a volume's events, to outline it.
 *
 * @param adoptedFrom the recovery record that its last adoption followed from
 * @param layout the volume's, but with times
 * @param serials the highest that each replica's node has reported
 */
public record OutlineFold(
        Volume volume,
        Instant createdAt,
        @Nullable String uri,
        @Nullable RecordPosition adoptedFrom,
        Layout layout,
        Map<ReplicaId, Long> serials) {
    public static final OutlineFold BLANK =
            new OutlineFold(Volume.ABSENT, Instant.EPOCH, null, null, Layout.PLAIN, Map.of());

    public OutlineFold on(Logged logged) {
        Event event = logged.event();
        Volume next = volume.on(logged.recorded());
        if (event instanceof VolumeAdopted adopted) {
            Client client = adopted.volume().attachment();
            return new OutlineFold(
                    next,
                    adopted.volume().createdAt(),
                    client == null ? null : client.uri(),
                    adopted.note(),
                    LayoutFold.after(layout, event, logged.time()),
                    adopted.volume().replicas().stream()
                            .filter(copy -> copy.serial() != null)
                            .collect(Collectors.toUnmodifiableMap(
                                    copy -> copy.placement().replicaId(), Copy::serial)));
        }
        String nextUri = event instanceof AttachRequested ? null : uri;
        return new OutlineFold(
                next,
                event instanceof CreateRequested ? logged.time() : createdAt,
                event instanceof VolumeAttached attached ? attached.uri() : nextUri,
                adoptedFrom,
                LayoutFold.after(layout, event, logged.time()),
                serialsAfter(event));
    }

    /** Whoever salvages a replica takes its files as they are. */
    private Map<ReplicaId, Long> serialsAfter(Event event) {
        if (event instanceof OrderEvent.OrderAnswered answered && answered.replica() != null) {
            long serial = answered.replica().serial();
            return volume.orders()
                    .find(answered.orderId())
                    .map(open -> open.order() instanceof Order.OnReplica order ? order.replicaId() : null)
                    .filter(replica ->
                            volume.replicas().find(replica).isPresent() && serial > serials.getOrDefault(replica, 0L))
                    .map(replica -> Immutables.with(serials, replica, serial))
                    .orElse(serials);
        } else if (event instanceof VolumeEvent.VolumeSalvaged salvaged) {
            return Immutables.without(serials, salvaged.replicaId());
        }
        return event instanceof ReplicaEvent.ReplicaDeleted deleted
                ? Immutables.without(serials, deleted.replicaId())
                : serials;
    }

    /** Whether an operation runs or an order is open. */
    public boolean isBusy() {
        return !volume.operations().all().isEmpty() || !volume.orders().all().isEmpty();
    }

    /** Whether it is deleted, and no node owes anything for it. */
    public boolean isGone() {
        return volume.is(Lifecycle.Stage.DELETED) && !isBusy();
    }

    /** Empty until the volume's first event of its own. */
    public Optional<VolumeOutline> outline() {
        if (!(volume.lifecycle() instanceof Lifecycle.Present present)) {
            return Optional.empty();
        }
        Stage stage =
                switch (present.stage()) {
                    case CREATING -> Stage.CREATING;
                    case READY -> Stage.READY;
                    case DELETING, DELETED -> Stage.DELETING;
                };
        return Optional.of(new VolumeOutline(
                present.id(),
                present.name(),
                present.spec(),
                createdAt,
                stage,
                volume.epoch(),
                volume.replicas().faulted(),
                volume.replicas().all().stream()
                        .map(replica -> new Copy(
                                replica.placement(), trustIn(replica), replica.lastInSync(), serials.get(replica.id())))
                        .toList(),
                volume.clientAttachment()
                        .map(client -> new Client(client.id(), client.node(), uri, client.isEnding()))
                        .orElse(null),
                volume.attachment().map(Attachment::node).orElse(null),
                layout.equals(Layout.PLAIN) ? null : layout,
                witnesses(),
                volume.scrubbing().disputes().equals(Disputes.NONE)
                        ? null
                        : volume.scrubbing().disputes()));
    }

    /** A client's engine may get a permit, or a larger one, with no word to the replicas' nodes. */
    private @Nullable Integer witnesses() {
        int members = volume.replicas().inSync().size();
        int needed = Math.max(
                volume.permit().isOpen() ? volume.permit().needed() : 0,
                volume.clientAttachment().isPresent() && members + 1 >= Permit.LEAST_MEMBERS
                        ? Permit.witnessesAmong(members + 1)
                        : 0);
        return needed == 0 ? null : needed;
    }

    private Trust trustIn(Replica replica) {
        boolean mayReturn = volume.replicas().stillWhole().contains(replica.id())
                || volume.operations()
                        .activeRepair()
                        .filter(repair -> repair.isAbout(replica.id()))
                        .isPresent();
        return switch (replica.standing()) {
            case IN_SYNC -> Trust.IN_SYNC;
            case DIVERGED -> Trust.RESYNCING;
            case CREATING -> Trust.PENDING;
            case REBUILDING, FAILED, LEAVING, DISCARDED -> mayReturn ? Trust.PENDING : Trust.FAILED;
        };
    }
}
