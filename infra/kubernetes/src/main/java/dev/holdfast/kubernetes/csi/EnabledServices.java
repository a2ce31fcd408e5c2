package dev.holdfast.kubernetes.csi;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.host.mount.Mounter;
import io.grpc.Status;
import org.jspecify.annotations.Nullable;

/** Which of the two services this process runs, and with what. The other answers UNIMPLEMENTED. */
public record EnabledServices(
        @Nullable HoldfastClient controlPlane, @Nullable OnNode onNode) {
    /** What the Node service needs. */
    public record OnNode(NodeName name, Mounter mounter) {}

    ControlPlane controller() {
        if (controlPlane == null) {
            throw GrpcCalls.failure(Status.UNIMPLEMENTED, "This process runs only the Node service.");
        }
        return new ControlPlane(controlPlane);
    }

    OnNode node() {
        if (onNode == null) {
            throw GrpcCalls.failure(Status.UNIMPLEMENTED, "This process runs only the Controller service.");
        }
        return onNode;
    }
}
