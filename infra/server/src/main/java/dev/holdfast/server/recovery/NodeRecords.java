package dev.holdfast.server.recovery;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.agent.NoteProtocol.Holding;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.recovery.NoteMark;
import dev.holdfast.commands.recovery.RosterNote;
import dev.holdfast.commands.recovery.VolumeNote;
import dev.holdfast.commands.value.NodeRef;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that one node has reported. */
public record NodeRecords(
        NodeRef node,
        AgentProtocol.Hello hello,
        AgentProtocol.@Nullable LogMark lastActedOn,
        @Nullable RosterNote roster,
        List<Holding> volumes) {
    Stream<NoteMark> marks() {
        return Stream.concat(
                Stream.ofNullable(roster).map(RosterNote::mark),
                volumes.stream()
                        .flatMap(holding -> Stream.ofNullable(holding.note()))
                        .map(VolumeNote::mark));
    }

    /** The events that it is worth looking for in a history. */
    public Stream<EventId> eventIds() {
        return Stream.concat(
                marks().map(NoteMark::eventId), Stream.ofNullable(lastActedOn).map(AgentProtocol.LogMark::eventId));
    }

    int generation() {
        return marks().mapToInt(NoteMark::generation).max().orElse(1);
    }
}
