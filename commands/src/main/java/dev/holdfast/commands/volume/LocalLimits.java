package dev.holdfast.commands.volume;

import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.value.VolumeName;
import java.util.List;
import java.util.stream.Collectors;

/** What a local volume cannot do, in the words that both a view and the aggregate refuse it with. */
public final class LocalLimits {
    /** Why a drain or a rebuild does not take it elsewhere. */
    public static final String CANNOT_MOVE =
            "It is a local volume, which never moves. Delete it, or remove its node and name it among the volumes to lose.";

    private LocalLimits() {}

    public static RefusedException oneReplica(int asked) {
        return refused(
                "A local volume has one replica, not " + asked + ".",
                "Leave replicaCount out, or create a replicated volume.");
    }

    public static RefusedException onlyOn(VolumeName volume, NodeRef home) {
        return refused(
                volume + " is a local volume on " + home + ", and no other node can use it.", "Name " + home + ".");
    }

    public static RefusedException noTakeover(VolumeName volume) {
        return refused(
                volume + " is a local volume, and its mount cannot be fenced.", "Detach it, and attach it again.");
    }

    public static RefusedException noImages() {
        return refused(
                "A local volume is a file system, so no image can be imported to it or exported from it.",
                "Mount it, and copy its files.");
    }

    public static RefusedException noBackups() {
        return refused(
                "A local volume is a ZFS file system, and a backup holds the blocks of a replicated volume.",
                "Take a snapshot, and copy it off its node with 'zfs send'. Or mount the volume, and back its files up with a tool such as restic.");
    }

    public static RefusedException noThrottling() {
        return refused(
                "A local volume's I/O goes straight to ZFS, so Holdfast cannot limit it.",
                "Leave the limits out, or create a replicated volume.");
    }

    public static RefusedException noScrub(VolumeName volume) {
        return refused(volume + " is a local volume, whose data ZFS checks.", "Run 'zpool scrub' on its node.");
    }

    public static RefusedException otherKind(VolumeName original, VolumeKind kind) {
        return refused(
                original + " is a " + TypeNames.spell(kind) + " volume, and a clone has the kind of its original.",
                "Leave the kind out.");
    }

    public static RefusedException laterSnapshots(SnapshotName target, List<SnapshotName> later) {
        return refused(
                "A local volume goes back only to its newest snapshot, and after " + target + " came "
                        + later.stream().map(SnapshotName::value).collect(Collectors.joining(", ")) + ".",
                "Delete those first, or clone " + target + " into a new volume.");
    }

    private static RefusedException refused(String detail, String hint) {
        return RefusalCode.WRONG_KIND.exception(detail, hint);
    }
}
