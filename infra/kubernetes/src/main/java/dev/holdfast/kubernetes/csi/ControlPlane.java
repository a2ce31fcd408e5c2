package dev.holdfast.kubernetes.csi;

import dev.holdfast.api.client.Answers;
import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.summary.VolumeInfo;
import io.grpc.Context;
import io.grpc.Status;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/** The server, as a call sees it. A caller that gives up stops only the waiting: the operation goes on, and a repeat joins it. */
record ControlPlane(HoldfastClient client) {
    private static final Duration SLICE = Duration.ofSeconds(10);
    private static final int SLICES = 30;

    static ChangeOptions options(String call) {
        return options(call, SLICE);
    }

    static ChangeOptions options(String call, Duration wait) {
        return new ChangeOptions(wait, null, null, "CSI " + call);
    }

    /** Empty once it is gone, whether or not its name has been used again. */
    Optional<VolumeInfo> find(VolumeHandle handle) {
        return client.findVolume(handle.name()).filter(volume -> volume.id().equals(handle.id()));
    }

    /** For a change that ends something, and so has nothing to do if the volume that it is pinned to has gone. */
    void succeedUnlessGone(Supplier<OperationInfo> change) {
        try {
            succeed(change.get());
        } catch (ProblemException e) {
            e.rethrowUnless(RefusalCode.VOLUME_NOT_FOUND, RefusalCode.PRECONDITION_FAILED);
        }
    }

    VolumeInfo require(VolumeHandle handle) {
        return find(handle)
                .orElseThrow(() -> GrpcCalls.failure(Status.NOT_FOUND, "There is no volume " + handle + "."));
    }

    OperationInfo succeed(OperationInfo started) {
        OperationInfo operation = started;
        for (int slice = 1;
                slice < SLICES
                        && operation.state() == OperationState.RUNNING
                        && !Context.current().isCancelled();
                slice++) {
            operation = client.operation(operation.id(), SLICE);
        }
        if (operation.state() == OperationState.SUCCEEDED) {
            return operation;
        }
        String what =
                "The " + Answers.word(operation.kind()) + " of " + operation.target() + " (" + operation.id() + ")";
        Reason reason = operation.reason();
        if (reason == null) {
            throw GrpcCalls.failure(Status.ABORTED, what + " is still running. It waits on: " + operation.waitingOn());
        }
        Status status = reason.code() == null
                ? Status.UNAVAILABLE
                : switch (reason.code()) {
                    case NO_ROOM -> Status.RESOURCE_EXHAUSTED;
                    case OVERTAKEN, CANCELLED -> Status.ABORTED;
                    case ORDER_FAILED -> Status.INTERNAL;
                    default -> Status.UNAVAILABLE;
                };
        throw GrpcCalls.failure(status, what + " did not succeed. " + reason.detail());
    }
}
