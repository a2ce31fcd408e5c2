package dev.holdfast.sagas.request;

import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.projections.ViewQueries;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.cluster.ClusterSnapshot;

/** Finds what a request names, or refuses the request. */
public final class Lookups {
    private Lookups() {}

    public static VolumeView volume(ViewQueries views, VolumeName name) {
        return views.volume(name).orElseThrow(() -> notFound(name));
    }

    public static NodeView node(ViewQueries views, NodeName name) {
        return views.node(name).orElseThrow(() -> notFound(name));
    }

    /** A member whose agent never called has no view of its own. */
    public static NodeRef member(ClusterSnapshot cluster, NodeName name) {
        return cluster.state().member(name).orElseThrow(() -> notFound(name));
    }

    public static OperationView operation(ViewQueries views, OperationId id) {
        return views.operation(id)
                .orElseThrow(() -> RefusalCode.OPERATION_NOT_FOUND.exception(
                        "There is no operation " + id + ".", "List them with 'holdfast operation list'."));
    }

    public static Snapshot snapshot(VolumeView volume, SnapshotName name) {
        return volume.layout()
                .find(name)
                .orElseThrow(() -> RefusalCode.SNAPSHOT_NOT_FOUND.exception(
                        volume.name() + " has no snapshot " + name + ".",
                        "List them with 'holdfast snapshot list " + volume.name() + "'."));
    }

    static Snapshot readySnapshot(VolumeView volume, SnapshotName name) {
        Snapshot snapshot = snapshot(volume, name);
        if (snapshot.is(SnapshotState.DELETING)) {
            throw RefusalCode.SNAPSHOT_NOT_FOUND.exception(name + " is being deleted.", "Choose another snapshot.");
        } else if (snapshot.is(SnapshotState.CREATING)) {
            throw RefusalCode.SNAPSHOT_NOT_READY.exception(
                    name + " has not been taken yet.", "Wait until it is ready.");
        }
        return snapshot;
    }

    static RefusedException notFound(VolumeName name) {
        return RefusalCode.VOLUME_NOT_FOUND.exception(
                "There is no volume " + name + ".", "List the volumes with 'holdfast volume list'.");
    }

    private static RefusedException notFound(NodeName name) {
        return RefusalCode.NODE_NOT_FOUND.exception(
                "There is no node " + name + ".", "List the nodes with 'holdfast node list'.");
    }
}
