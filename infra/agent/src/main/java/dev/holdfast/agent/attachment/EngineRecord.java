package dev.holdfast.agent.attachment;

import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.process.ProcessId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is on disk about one engine.
 *
 * @param members its quorum, the one that is read from first
 * @param target where its mirror job writes, if it has one
 * @param finished the last rebuilds, resyncs and switches of layers that it has completed
 * @param series what its quorum's name starts with, if not the usual
 */
record EngineRecord(
        Epoch epoch,
        ProcessId process,
        Size sizeBytes,
        List<Endpoint> members,
        @Nullable Endpoint target,
        List<OperationId> finished,
        @Nullable String series) {
    private static final int FINISHED_KEPT = 32;

    boolean hasMember(ReplicaId replica) {
        return members.stream().anyMatch(member -> member.replicaId().equals(replica));
    }

    /** Every export that it writes to. */
    List<ReplicaExport> exports() {
        return Stream.concat(members.stream(), Stream.ofNullable(target))
                .distinct()
                .map(endpoint -> new ReplicaExport(endpoint, epoch))
                .toList();
    }

    EngineRecord copyingTo(@Nullable Endpoint next) {
        return new EngineRecord(epoch, process, sizeBytes, members, next, finished, series);
    }

    EngineRecord joinedBy(Endpoint member) {
        List<Endpoint> wider =
                Stream.concat(members.stream(), Stream.of(member)).toList();
        return new EngineRecord(epoch, process, sizeBytes, wider, target, finished, series);
    }

    EngineRecord having(OperationId done) {
        Stream<OperationId> kept = finished.stream().skip(Math.max(0, finished.size() - FINISHED_KEPT));
        List<OperationId> latest = Stream.concat(kept, Stream.of(done)).toList();
        return new EngineRecord(epoch, process, sizeBytes, members, null, latest, series);
    }

    /** Within a series a quorum only ever grows, so its number of members names it. */
    String quorum(int size) {
        return (series == null ? BlockGraph.FIRST_SERIES : series) + size;
    }

    String quorum() {
        return quorum(members.size());
    }

    /** The same members at other exports, which needs a quorum of the other series. */
    EngineRecord switchedTo(List<Endpoint> exports) {
        return new EngineRecord(epoch, process, sizeBytes, exports, target, finished, series == null ? "r" : null);
    }
}
