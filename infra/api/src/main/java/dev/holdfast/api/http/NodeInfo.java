package dev.holdfast.api.http;

import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.commands.node.NodeState;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.volume.VolumeKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A node. {@code activeRebuilds} counts the rebuilds that write to it, and {@code releases} are those installed on it. */
public record NodeInfo(
        NodeName name,
        NodeId id,
        long revision,
        NodeState state,
        boolean reachable,
        boolean cordoned,
        String version,
        Size capacityBytes,
        Size reservedBytes,
        int activeRebuilds,
        @Nullable Tag zone,
        List<Tag> tags,
        List<DiskInfo> disks,
        List<DifferenceInfo> differences,
        List<NodeReport.Installed> releases) {

    /** {@code path} and {@code freeBytes}, the file system's, are from the agent's last report. */
    public record DiskInfo(
            DiskId id,
            @Nullable String path,
            Size capacityBytes,
            Size reservedBytes,
            @Nullable Size freeBytes,
            VolumeKind kind) {}

    /**
     * Something that the node holds, or lacks, against the record.
     *
     * @param kind {@code orphan-replica}, {@code missing-replica}, {@code returned-replica}, {@code stray-processes}, {@code missing-disk}, {@code read-only-disk}, {@code unknown-file},
     *     {@code failing-order}, {@code resize-failure}, {@code duplicate-agent} or {@code reclaim-pending}
     * @param operationId the operation that mends it; without one it is only listed
     */
    public record DifferenceInfo(
            String kind,
            @Nullable VolumeId volumeId,
            @Nullable String path,
            String detail,
            @Nullable OperationId operationId) {}
}
