package dev.holdfast.projections.volume;

import dev.holdfast.aggregates.volume.state.Rejoinable;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.ReplicaEvent.ReplicaFailed;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.volume.ReplicaState;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A failed replica that may yet catch up.
 *
 * @param since when it failed, or when the last of its {@code attempts} ended without being overtaken
 *
 * @param afterError it has failed a request, which is less likely to pass than a silence
 */
public record RejoinView(ReplicaId replicaId, int attempts, Instant since, boolean afterError) {

    /** {@code before} is the volume before the event. */
    static List<RejoinView> fold(VolumeView before, Logged logged) {
        Event event = logged.event();
        if (event instanceof ReplicaFailed failed
                && before.replicas().stream()
                        .anyMatch(replica ->
                                replica.id().equals(failed.replicaId()) && replica.state() == ReplicaState.IN_SYNC)) {
            RejoinView fresh =
                    new RejoinView(failed.replicaId(), 0, logged.time(), failed.cause() == Fault.Cause.IO_ERROR);
            return Stream.concat(before.rejoins().stream(), Stream.of(fresh)).toList();
        }
        Optional<ReplicaId> setBack = before.repairs()
                .running()
                .filter(repair -> event instanceof OperationEnded ended
                        && ended.operationId().equals(repair.id())
                        && (ended.reason() == null || ended.reason().code() != Reason.Code.OVERTAKEN))
                .map(RepairsView.Repair::replicaId);
        return before.rejoins().stream()
                .filter(rejoin ->
                        !Rejoinable.endsAll(event) && !Rejoinable.endedBy(event).equals(Optional.of(rejoin.replicaId)))
                .map(rejoin -> setBack.equals(Optional.of(rejoin.replicaId))
                        ? new RejoinView(rejoin.replicaId, rejoin.attempts + 1, logged.time(), rejoin.afterError)
                        : rejoin)
                .toList();
    }
}
