package dev.holdfast.engine.replication;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Fault;
import java.util.List;
import java.util.stream.Stream;

/**
 * What keeps a volume's I/O waiting, if anything does.
 *
 * @param members the replicas that a write has to reach
 * @param faults of the members that the volume could go on without, and of those that have lost data
 * @param drops the replicas that the engine has gone on without in this epoch
 * @param stalled no member answers
 * @param disconnected a connection has ended, and no member answers that would show whose fault that is
 */
public record Health(
        List<ReplicaId> members, List<Fault> faults, List<Fault> drops, boolean stalled, boolean disconnected) {
    /** The I/O errors, which hold in any epoch. */
    public List<Fault> damage() {
        return Stream.concat(drops.stream(), faults.stream())
                .filter(fault -> fault.cause() == Fault.Cause.IO_ERROR)
                .map(Fault::undated)
                .toList();
    }

    public boolean isSound() {
        return faults.isEmpty() && !stalled && !disconnected;
    }
}
