package dev.holdfast.agent.attachment;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Drops;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.process.ProcessId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is on disk about an attachment's epoch: the engine process that serves it, and its members.
 *
 * @param drops those of that engine, once it has said that it will make no more
 */
record EngineRecord(
        Epoch epoch,
        ProcessId process,
        Size sizeBytes,
        List<Endpoint> members,
        @Nullable Drops drops) {
    EngineRecord revoked(Drops all) {
        return new EngineRecord(epoch, process, sizeBytes, members, all);
    }

    List<ReplicaId> memberIds() {
        return members.stream().map(Endpoint::replicaId).toList();
    }

    EngineRecord joinedBy(Endpoint member) {
        return memberIds().contains(member.replicaId())
                ? this
                : new EngineRecord(
                        epoch,
                        process,
                        sizeBytes,
                        Stream.concat(members.stream(), Stream.of(member)).toList(),
                        drops);
    }
}
