package dev.holdfast.cli.local;

import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.VolumeSpec;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The local cluster that was asked for. What is null was left open. */
public record ClusterRequest(
        DataDirectory directory,
        Ports ports,
        @Nullable Integer nodes,
        @Nullable Size nodeCapacity,
        @Nullable Path releases) {

    public ClusterRequest {
        if (nodes != null && (nodes < 1 || nodes > DataDirectory.MAX_NODES)) {
            throw Failure.badInput("--nodes cannot be " + nodes + ". Choose 1 to " + DataDirectory.MAX_NODES + ".");
        }
        if (nodeCapacity != null && VolumeSpec.MIN_SIZE.exceeds(nodeCapacity)) {
            throw Failure.badInput("--node-capacity cannot be " + nodeCapacity.bytes()
                    + " bytes, which holds no volume. Give a size with its unit, such as 20Gi.");
        }
    }
}
