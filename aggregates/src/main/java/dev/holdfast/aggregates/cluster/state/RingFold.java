package dev.holdfast.aggregates.cluster.state;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.RingEvent.RingAdopted;
import dev.holdfast.commands.event.RingEvent.RingChanged;
import dev.holdfast.commands.event.RingEvent.RingEnabled;
import dev.holdfast.commands.event.RingEvent.RingFounded;
import dev.holdfast.commands.event.RingEvent.RingJoinFailed;
import dev.holdfast.commands.event.RingEvent.RingRecoveryConfirmed;
import dev.holdfast.commands.event.RingEvent.RingRepairRequested;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.ring.RingConfig;
import dev.holdfast.commands.ring.RingSeat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How events change the ring that is on record. */
final class RingFold {
    private RingFold() {}

    static @Nullable Ring after(@Nullable Ring ring, Event event) {
        if (event instanceof RingEnabled enabled) {
            return new Ring(new RingConfig(enabled.name(), 0, List.of()), false, 0, List.of());
        } else if (event instanceof RingAdopted adopted) {
            return new Ring(adopted.config(), true, highestOf(adopted.config()), List.of());
        } else if (ring == null) {
            return null;
        } else if (event instanceof RingChanged changed) {
            int highest = Math.max(ring.highestRingId(), highestOf(changed.config()));
            return new Ring(changed.config(), ring.founded(), highest, ring.failedJoins());
        } else if (event instanceof RingFounded) {
            return new Ring(ring.config(), true, ring.highestRingId(), ring.failedJoins());
        } else if (event instanceof RingJoinFailed failed) {
            return withFailed(
                    ring, Immutables.plus(ring.failedJoins(), new Ring.FailedJoin(failed.node(), failed.detail())));
        }
        return event instanceof RingRepairRequested || event instanceof RingRecoveryConfirmed
                ? withFailed(ring, List.of())
                : ring;
    }

    private static Ring withFailed(Ring ring, List<Ring.FailedJoin> failed) {
        return new Ring(ring.config(), ring.founded(), ring.highestRingId(), failed);
    }

    private static int highestOf(RingConfig config) {
        return config.seats().stream().mapToInt(RingSeat::ringId).max().orElse(0);
    }
}
