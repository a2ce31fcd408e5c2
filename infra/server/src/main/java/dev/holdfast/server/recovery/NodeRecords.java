package dev.holdfast.server.recovery;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.agent.RecoveryProtocol.Holding;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.recovery.ClusterRecoveryRecord;
import dev.holdfast.commands.recovery.RecordPosition;
import dev.holdfast.commands.recovery.VolumeRecoveryRecord;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that one node has reported. */
public record NodeRecords(
        NodeRef node,
        AgentProtocol.Hello hello,
        AgentProtocol.@Nullable LogMark lastActedOn,
        @Nullable ClusterRecoveryRecord roster,
        List<Holding> volumes) {
    Stream<RecordPosition> marks() {
        return Stream.concat(
                Stream.ofNullable(roster).map(ClusterRecoveryRecord::mark),
                volumes.stream()
                        .flatMap(holding -> Stream.ofNullable(holding.note()))
                        .map(VolumeRecoveryRecord::mark));
    }

    /** The events that it is worth looking for in a history. */
    public Stream<EventId> eventIds() {
        return Stream.concat(
                marks().map(RecordPosition::eventId),
                Stream.ofNullable(lastActedOn).map(AgentProtocol.LogMark::eventId));
    }

    int generation() {
        return marks().mapToInt(RecordPosition::generation).max().orElse(1);
    }
}
