package dev.holdfast.projections.volume;

import dev.holdfast.commands.event.EngineEvent.EngineOrdered;
import dev.holdfast.commands.event.EngineEvent.EngineRequested;
import dev.holdfast.commands.event.EngineEvent.EngineRetired;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.ReplicaEvent.RejoinRuledOut;
import dev.holdfast.commands.event.ReplicaEvent.RejoinStarted;
import dev.holdfast.commands.event.ReplicaEvent.RemovalRequested;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaFailed;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaRejoined;
import dev.holdfast.commands.id.ReplicaId;
import java.time.Instant;
import java.util.List;

/** A failed replica that may yet be taken back without a copy, and how often that has been tried. */
public record RejoinView(ReplicaId replicaId, int attempts, Instant since) {
    static List<RejoinView> fold(List<RejoinView> rejoins, Logged logged) {
        Event event = logged.event();
        if (event instanceof EngineOrdered ordered) {
            return ordered.rejoinable().stream()
                    .map(id -> new RejoinView(id, 0, logged.time()))
                    .toList();
        } else if (event instanceof EngineRequested || event instanceof EngineRetired) {
            return List.of();
        }
        return rejoins.stream()
                .filter(rejoin -> !rejoin.isEndedBy(event))
                .map(rejoin -> event instanceof RejoinStarted started
                                && started.replicaId().equals(rejoin.replicaId)
                        ? new RejoinView(rejoin.replicaId, rejoin.attempts + 1, logged.time())
                        : rejoin)
                .toList();
    }

    private boolean isEndedBy(Event event) {
        return (event instanceof RejoinRuledOut ruledOut && ruledOut.replicaId().equals(replicaId))
                || (event instanceof ReplicaRejoined rejoined
                        && rejoined.replicaId().equals(replicaId))
                || (event instanceof ReplicaFailed failed && failed.replicaId().equals(replicaId))
                || (event instanceof RemovalRequested removal
                        && removal.replicaId().equals(replicaId));
    }
}
