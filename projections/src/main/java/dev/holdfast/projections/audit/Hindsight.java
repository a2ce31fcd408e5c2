package dev.holdfast.projections.audit;

import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.RequestEvent.ControlPlaneOutage;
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

    Hindsight(Trail trail, AsOf at) {
        this.asked = at.time();
        trail.scan(Search.OUTAGES, trail.last().position(), outages::add);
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
}
