package dev.holdfast.projections.audit;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Breach;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.NameEvent.NameReleased;
import dev.holdfast.commands.event.NodeEvent.NodeRetired;
import dev.holdfast.commands.event.NodeEvent.SlotReleased;
import dev.holdfast.commands.event.NodeEvent.SlotReserved;
import dev.holdfast.commands.event.NodeEvent.SpaceReleased;
import dev.holdfast.commands.event.NodeEvent.SpaceReserved;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.RecoveryEvent.VolumeAdopted;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDeleted;
import dev.holdfast.commands.event.RequestEvent;
import dev.holdfast.commands.event.VolumeEvent.CreateRequested;
import dev.holdfast.commands.event.VolumeEvent.VolumeDeleted;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Text;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.store.MemoryViews;
import dev.holdfast.projections.volume.VolumeView;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Checks the promises over a history, as far as events can show them, while it folds every view afresh. It keeps only what is alive at
 * each point, so its memory does not grow with the log.
 */
public final class PromiseCheck {
    /** The first ones tell the story; the rest tend to follow from them. */
    private static final int MAX_BREACHES = 20;

    /** Sagas release within moments. This much later, in the log's own time, they were never going to. */
    private static final Duration GRACE = Duration.ofMinutes(10);

    private final MemoryViews views = new MemoryViews();
    private final ClusterPromises cluster = new ClusterPromises(this::breach);
    private final Map<String, VolumePromises> volumes = new HashMap<>();
    private final Map<VolumeName, VolumeId> names = new HashMap<>();
    private final Map<String, Long> sequences = new HashMap<>();

    /** Space by its replica and slots by their rebuild, with the node that holds each. */
    private final Map<Text, String> reserved = new HashMap<>();

    /** Of those, the ones whose holder is gone, and the event with which it went. */
    private final Map<Text, Logged> owed = new LinkedHashMap<>();

    private final List<Breach> breaches = new ArrayList<>();
    private @Nullable Logged current;

    /** An event that the views cannot take is thrown as whatever the fold throws. */
    public void on(Logged logged) {
        current = logged;
        Event event = logged.event();
        checkSequence(logged);
        if (event instanceof OperationEnded ended
                && views.find(OperationView.class, ended.operationId().value()).isEmpty()) {
            breach("P5", "an operation ended that was not running");
        }
        Optional<VolumeView> before = views.find(VolumeView.class, logged.aggregateId());
        views.apply(logged);
        cluster.check(logged);
        if (logged.aggregateType() == AggregateType.VOLUME) {
            checkVolume(before, logged);
        }
        followReservations(logged);
    }

    public List<Breach> finish() {
        Logged last = current;
        owed.forEach((holder, since) -> {
            if (last != null && since.time().plus(GRACE).isBefore(last.time())) {
                current = since;
                breach("P8", "what a node had reserved for " + holder + " was never released");
            }
        });
        return List.copyOf(breaches);
    }

    private void checkSequence(Logged logged) {
        Long previous = sequences.put(logged.aggregateId(), logged.sequence());
        if (previous != null && logged.sequence() != previous + 1) {
            breach("P9", "it is event " + logged.sequence() + " of its aggregate, and follows event " + previous);
        }
        Event event = logged.event();
        if (event instanceof RequestEvent || event instanceof NameReleased || event instanceof NodeRetired) {
            sequences.remove(logged.aggregateId());
        }
    }

    private void checkVolume(Optional<VolumeView> before, Logged logged) {
        String id = logged.aggregateId();
        Event event = logged.event();
        if (event instanceof CreateRequested create
                && (names.put(create.name(), create.volumeId()) != null || before.isPresent())) {
            breach("P5", "it was created while a volume of its name or ID existed");
        } else if (event instanceof VolumeDeleted deleted) {
            names.remove(deleted.name(), new VolumeId(id));
        } else if (event instanceof VolumeAdopted adopted) {
            names.values().remove(adopted.volume().id());
            if (VolumeHistory.takesTheName(event)) {
                names.put(adopted.volume().name(), adopted.volume().id());
            }
        }
        Optional<VolumeView> after = views.find(VolumeView.class, id);
        before.ifPresent(old -> volumes.computeIfAbsent(id, unused -> new VolumePromises(this::breach))
                .check(old, event, after.orElseGet(() -> requireNonNull(VolumeView.fold(old, logged)))));
        if (after.isEmpty() && logged.sequence() > 0) {
            volumes.remove(id);
            sequences.remove(id);
        }
    }

    private void followReservations(Logged logged) {
        Event event = logged.event();
        if (event instanceof SpaceReserved space) {
            reserved.put(space.replicaId(), logged.aggregateId());
        } else if (event instanceof SlotReserved slot) {
            reserved.put(slot.rebuildId(), logged.aggregateId());
        } else if (event instanceof SpaceReleased space) {
            release(space.replicaId());
        } else if (event instanceof SlotReleased slot) {
            release(slot.rebuildId());
        } else if (event instanceof NodeRetired) {
            reserved.values().removeIf(logged.aggregateId()::equals);
            owed.keySet().retainAll(reserved.keySet());
        } else if (event instanceof ReplicaDeleted deleted && reserved.containsKey(deleted.replicaId())) {
            owed.put(deleted.replicaId(), logged);
        } else if (event instanceof OperationEnded ended && reserved.containsKey(ended.operationId())) {
            owed.put(ended.operationId(), logged);
        }
    }

    private void release(Text holder) {
        reserved.remove(holder);
        owed.remove(holder);
    }

    private void breach(String promise, String how) {
        Logged at = requireNonNull(current);
        if (breaches.size() < MAX_BREACHES) {
            breaches.add(new Breach(
                    promise,
                    at.position(),
                    "At position " + at.position() + " (" + at.recorded().id() + ", "
                            + Phrases.type(at.event()) + " of "
                            + Phrases.subject(at) + "), " + how + "."));
        }
    }
}
