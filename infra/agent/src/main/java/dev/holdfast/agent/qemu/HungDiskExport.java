package dev.holdfast.agent.qemu;

import dev.holdfast.commands.id.ReplicaId;

/** The name of the empty export by which a replica server tells whoever lists its exports that a replica's disk hangs. */
public final class HungDiskExport {
    private HungDiskExport() {}

    public static String about(ReplicaId replica) {
        return "hung-" + replica;
    }
}
