package dev.holdfast.projections.audit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaFailed;
import dev.holdfast.commands.event.RequestEvent.ControlPlaneOutage;
import dev.holdfast.commands.event.VolumeEvent.HealthChanged;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.projections.volume.ReplicaView;
import dev.holdfast.projections.volume.VolumeView;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the log learnt about a moment only afterwards. */
final class Hindsight {
    private final List<Logged> outages = new ArrayList<>();

    /** Absent for a position. There was an event then, so a server was at work. */
    private final @Nullable Instant asked;

    private final List<Logged> lateFailures = new ArrayList<>();

    /** {@code mark} is where {@code at} is in the trail. */
    Hindsight(Trail trail, AsOf at, Trail.Mark mark) {
        this.asked = at.time();
        long end = trail.last().position();
        trail.scan(Search.OUTAGES, end, outages::add);
        Instant moment = requireNonNullElse(asked, mark.time());
        if (mark.position() < end) {
            trail.scan(Search.failuresSince(mark.time()), end, logged -> {
                Instant dropped = ((ReplicaFailed) logged.event()).happenedAt();
                if (logged.position() > mark.position() && dropped != null && !dropped.isAfter(moment)) {
                    lateFailures.add(logged);
                }
            });
        }
    }

    /** The events that the volume would have had by then, if its engine's drops had been recorded at once. */
    List<Logged> lateEventsOf(VolumeView volume) {
        List<Logged> events = new ArrayList<>();
        VolumeView view = volume;
        for (Logged failure : lateFailures) {
            ReplicaId replica = ((ReplicaFailed) failure.event()).replicaId();
            VolumeView after = failure.aggregateId().equals(volume.id().value()) ? fold(view, List.of(failure)) : view;
            if (droppedAt(view, replica).isEmpty() && droppedAt(after, replica).isPresent()) {
                events.add(failure);
                view = after;
            }
        }
        if (!events.isEmpty() && view.health() == Health.HEALTHY && VolumeHistory.missing(view) > 0) {
            events.add(degradationBy(events.get(events.size() - 1)));
        }
        return events;
    }

    VolumeView correct(VolumeView volume) {
        return fold(volume, lateEventsOf(volume));
    }

    /** Every outage of the control plane, oldest first. */
    List<Logged> outages() {
        return outages;
    }

    /** The outage that the moment lies in. */
    Optional<Logged> outage() {
        return outages.stream()
                .filter(logged -> asked != null
                        && asked.isAfter(outageOf(logged).from())
                        && asked.isBefore(outageOf(logged).until()))
                .findFirst();
    }

    static ControlPlaneOutage outageOf(Logged logged) {
        return (ControlPlaneOutage) logged.event();
    }

    static Optional<Instant> droppedAt(VolumeView volume, ReplicaId replica) {
        return volume.replicas().stream()
                .filter(each -> each.id().equals(replica))
                .findFirst()
                .map(ReplicaView::droppedAt);
    }

    private static VolumeView fold(VolumeView volume, List<Logged> events) {
        VolumeView view = volume;
        for (Logged logged : events) {
            view = requireNonNull(VolumeView.fold(view, logged));
        }
        return view;
    }

    private static Logged degradationBy(Logged failure) {
        Recorded cause = failure.recorded();
        return new Logged(
                failure.position(),
                failure.time(),
                failure.aggregateType(),
                failure.aggregateId(),
                failure.sequence(),
                new Recorded(
                        cause.id(),
                        cause.subject(),
                        cause.origin(),
                        new HealthChanged(Health.HEALTHY, Health.DEGRADED)));
    }
}
