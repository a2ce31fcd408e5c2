package dev.holdfast.engine.replication;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Fault;
import java.util.List;

/**
 * What keeps a volume's I/O waiting, if anything does.
 *
 * @param members the replicas that a write has to reach
 * @param faults of the members that the volume could go on without, and of those that have lost data
 * @param stalled no member answers
 * @param disconnected a connection has ended, and no member answers that would show whose fault that is
 */
public record Health(List<ReplicaId> members, List<Fault> faults, boolean stalled, boolean disconnected) {
    /** The faults that are about a replica's data, and so hold in any epoch. */
    public List<Fault> damage() {
        return faults.stream()
                .filter(fault -> fault.cause() == Fault.Cause.IO_ERROR)
                .toList();
    }

    public boolean isSound() {
        return faults.isEmpty() && !stalled && !disconnected;
    }
}
