package dev.holdfast.sagas.recovery;

import dev.holdfast.commands.NodeCommand.DescribeNode;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.recovery.ClusterRecoveryRecord;
import dev.holdfast.commands.recovery.Holding;
import dev.holdfast.commands.recovery.RecordPosition;
import dev.holdfast.commands.recovery.VolumeRecoveryRecord;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that one node has reported for a recovery. {@code lastActedOn} issued the last order that it carried out. */
public record NodeRecords(
        ClusterId clusterId,
        DescribeNode description,
        @Nullable EventId lastActedOn,
        @Nullable ClusterRecoveryRecord clusterRecord,
        List<Holding> volumes) {
    public NodeRef node() {
        return new NodeRef(description.nodeId(), description.name());
    }

    /** The events that it is worth looking for in a history. */
    public Stream<EventId> eventIds() {
        return Stream.concat(marks().map(RecordPosition::eventId), Stream.ofNullable(lastActedOn));
    }

    int generation() {
        return marks().mapToInt(RecordPosition::generation).max().orElse(1);
    }

    private Stream<RecordPosition> marks() {
        return Stream.concat(
                Stream.ofNullable(clusterRecord).map(ClusterRecoveryRecord::mark),
                volumes.stream().flatMap(held -> Stream.ofNullable(held.note())).map(VolumeRecoveryRecord::mark));
    }
}
