package dev.holdfast.system.simulation;

import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Version;
import java.util.Arrays;

/** A replica's file: a few blocks, each holding the number of the write that last reached it, behind a volatile cache. */
final class ModelReplica {
    static final int BLOCKS = 3;

    ReplicaStamp stamp;
    long[] cached = new long[BLOCKS];
    long[] durable = new long[BLOCKS];
    boolean open;
    Epoch exportEpoch;
    Version openedBy;

    /** Its disk fails every write and flush. */
    boolean broken;

    ModelReplica(ReplicaStamp stamp) {
        this.stamp = stamp;
    }

    void flush() {
        durable = cached.clone();
    }

    /** Some unflushed blocks had reached the disk, and the others are gone. */
    void loseServer(World world) {
        for (int block = 0; block < BLOCKS; block++) {
            durable[block] = world.chance(0.5) ? cached[block] : durable[block];
        }
        cached = durable.clone();
        open = false;
        exportEpoch = null;
    }

    @Override
    public String toString() {
        return stamp + " " + Arrays.toString(cached) + " open=" + open + " export=" + exportEpoch;
    }
}
