package dev.holdfast.agent.attachment;

import dev.holdfast.agent.process.ProcessId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is on disk about one engine.
 *
 * @param members its quorum, the one that is read from first
 * @param target where its mirror job writes, if it has one
 * @param finished the rebuilds and resyncs that it has completed
 */
record Engine(
        Epoch epoch,
        ProcessId process,
        Size sizeBytes,
        List<Endpoint> members,
        @Nullable Endpoint target,
        List<OperationId> finished) {
    boolean hasMember(ReplicaId replica) {
        return members.stream().anyMatch(member -> member.replicaId().equals(replica));
    }

    /** Every export that it writes to. */
    List<Export> exports() {
        return Stream.concat(members.stream(), Stream.ofNullable(target))
                .distinct()
                .map(endpoint -> new Export(endpoint, epoch))
                .toList();
    }

    Engine copyingTo(@Nullable Endpoint next) {
        return new Engine(epoch, process, sizeBytes, members, next, finished);
    }

    Engine joinedBy(Endpoint member) {
        return new Engine(
                epoch,
                process,
                sizeBytes,
                Stream.concat(members.stream(), Stream.of(member)).toList(),
                target,
                finished);
    }

    Engine having(OperationId done) {
        return new Engine(
                epoch,
                process,
                sizeBytes,
                members,
                null,
                Stream.concat(finished.stream(), Stream.of(done)).toList());
    }
}
