package dev.holdfast.aggregates.volume.state;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.commands.event.EngineEvent.EngineOrdered;
import dev.holdfast.commands.event.EngineEvent.EngineStarted;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.ReplicaEvent.RejoinRuledOut;
import dev.holdfast.commands.event.ReplicaEvent.RemovalRequested;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaDiscarded;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaFailed;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaReinstated;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaRejoined;
import dev.holdfast.commands.event.TopLayerReplaced;
import dev.holdfast.commands.event.VolumeEvent.VolumeSalvaged;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Epoch;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The failed replicas that may catch up.
 *
 * @param causes why each has failed. An I/O error counts until the replica has passed a check.
 * @param lastEngine the epoch of the last engine that may have taken a write
 */
public record Rejoinable(
        Map<ReplicaId, Fault.Cause> causes, @Nullable Epoch lastEngine) {
    public static final Rejoinable NONE = new Rejoinable(Map.of(), null);

    public boolean has(ReplicaId replica) {
        return causes.containsKey(replica);
    }

    /** The replica that the event takes out of the running, if there is one. The views share this rule. */
    public static Optional<ReplicaId> endedBy(Event event) {
        if (event instanceof RemovalRequested removal) {
            return Optional.of(removal.replicaId());
        } else if (event instanceof ReplicaDiscarded discarded) {
            return Optional.of(discarded.replicaId());
        } else if (event instanceof RejoinRuledOut ruledOut) {
            return Optional.of(ruledOut.replicaId());
        } else if (event instanceof ReplicaRejoined rejoined) {
            return Optional.of(rejoined.replicaId());
        }
        return event instanceof ReplicaReinstated reinstated ? Optional.of(reinstated.replicaId()) : Optional.empty();
    }

    /** After these, the members differ from the others in more than writes. */
    public static boolean endsAll(Event event) {
        return event instanceof TopLayerReplaced || event instanceof VolumeSalvaged;
    }

    Rejoinable on(Event event, Volume before) {
        if (event instanceof ReplicaFailed failed) {
            return before.replicas().isInSync(failed.replicaId())
                            || (has(failed.replicaId()) && failed.cause() == Fault.Cause.IO_ERROR)
                    ? with(failed.replicaId(), failed.cause())
                    : this;
        } else if (event instanceof OrderEvent.OrderAnswered answered && answered.outcome() instanceof Outcome.Done) {
            return before.orders()
                    .find(answered.orderId())
                    .map(open -> open.order() instanceof Order.AlignLayers align && has(align.replicaId())
                            ? with(align.replicaId(), Fault.Cause.UNREACHABLE)
                            : this)
                    .orElse(this);
        } else if (event instanceof EngineStarted
                || (event instanceof EngineOrdered
                        && before.attachment().filter(Attachment::announced).isPresent())) {
            return new Rejoinable(causes, before.epoch());
        }
        return endsAll(event)
                ? new Rejoinable(Map.of(), lastEngine)
                : endedBy(event)
                        .map(replica -> new Rejoinable(Immutables.without(causes, replica), lastEngine))
                        .orElse(this);
    }

    private Rejoinable with(ReplicaId replica, Fault.Cause cause) {
        return new Rejoinable(Immutables.with(causes, replica, cause), lastEngine);
    }
}
