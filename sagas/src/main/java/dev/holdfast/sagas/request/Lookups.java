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
                .orElseThrow(() -> RefusalCode.OPERATION_NOT_FOUND
                        .because("There is no operation " + id + ".", "List them with 'holdfast operation list'.")
                        .exception());
    }

    public static Snapshot snapshot(VolumeView volume, SnapshotName name) {
        return volume.layout()
                .find(name)
                .orElseThrow(() -> RefusalCode.SNAPSHOT_NOT_FOUND
                        .because(
                                volume.name() + " has no snapshot " + name + ".",
                                "List them with 'holdfast snapshot list " + volume.name() + "'.")
                        .exception());
    }

    static Snapshot readySnapshot(VolumeView volume, SnapshotName name) {
        Snapshot snapshot = snapshot(volume, name);
        if (snapshot.is(SnapshotState.DELETING)) {
            throw RefusalCode.SNAPSHOT_NOT_FOUND
                    .because(name + " is being deleted.", "Choose another snapshot.")
                    .exception();
        } else if (snapshot.is(SnapshotState.CREATING)) {
            throw RefusalCode.SNAPSHOT_NOT_READY
                    .because(name + " has not been taken yet.", "Wait until it is ready.")
                    .exception();
        }
        return snapshot;
    }

    static RefusedException notFound(VolumeName name) {
        return RefusalCode.VOLUME_NOT_FOUND
                .because("There is no volume " + name + ".", "List the volumes with 'holdfast volume list'.")
                .exception();
    }

    private static RefusedException notFound(NodeName name) {
        return RefusalCode.NODE_NOT_FOUND
                .because("There is no node " + name + ".", "List the nodes with 'holdfast node list'.")
                .exception();
    }
}
