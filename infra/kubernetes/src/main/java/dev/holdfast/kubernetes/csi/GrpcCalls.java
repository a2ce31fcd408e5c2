package dev.holdfast.kubernetes.csi;

import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.Problem;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.host.mount.MountException;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.StreamObserver;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** How each way of failing becomes the status code that the specification gives it. */
final class GrpcCalls {
    private static final Logger LOG = Logger.getLogger(GrpcCalls.class);

    private GrpcCalls() {}

    static <T> void answer(StreamObserver<T> caller, Supplier<T> work) {
        T response;
        try {
            response = work.get();
        } catch (RuntimeException e) {
            caller.onError(statusOf(e).asRuntimeException());
            return;
        }
        caller.onNext(response);
        caller.onCompleted();
    }

    static StatusRuntimeException failure(Status status, String message) {
        return status.withDescription(message).asRuntimeException();
    }

    static StatusRuntimeException invalid(String message) {
        return failure(Status.INVALID_ARGUMENT, message);
    }

    static String required(String value, String field) {
        if (value.isEmpty()) {
            throw invalid(field + " is required.");
        }
        return value;
    }

    static Status statusOf(RuntimeException error) {
        if (error instanceof StatusRuntimeException known) {
            return known.getStatus();
        }
        Status status;
        if (error instanceof ProblemException refused) {
            status = statusOf(refused.problem());
        } else if (error instanceof MountException mount) {
            status = switch (mount.kind()) {
                case INVALID -> Status.INVALID_ARGUMENT;
                case BUSY -> Status.ABORTED;
                case OCCUPIED -> Status.ALREADY_EXISTS;
                case NOT_READY -> Status.FAILED_PRECONDITION;
                case FAILED -> Status.INTERNAL;
            };
        } else if (error instanceof RefusedException) {
            status = Status.INVALID_ARGUMENT;
        } else if (error instanceof UncheckedIOException) {
            status = Status.UNAVAILABLE;
        } else {
            LOG.error("A call failed.", error);
            status = Status.INTERNAL;
        }
        return status.withDescription(error.getMessage());
    }

    /** A refusal that leaves open whether the change was made must not get a code that callers take as final. */
    private static Status statusOf(Problem problem) {
        if (problem.is(RefusalCode.NO_ROOM) || problem.is(RefusalCode.TOO_MANY_SNAPSHOTS)) {
            return Status.RESOURCE_EXHAUSTED;
        } else if (problem.is(RefusalCode.VOLUME_BUSY) || problem.is(RefusalCode.ATTACHMENT_CHANGED)) {
            return Status.ABORTED;
        } else if (problem.retryable()) {
            return Status.UNAVAILABLE;
        }
        return switch (problem.status()) {
            case 400, 413 -> Status.INVALID_ARGUMENT;
            case 401 -> Status.UNAUTHENTICATED;
            case 403 -> Status.PERMISSION_DENIED;
            // Only the identity is ever pinned, so 412 means that the name has passed to another volume.
            case 404, 412 -> Status.NOT_FOUND;
            default -> Status.FAILED_PRECONDITION;
        };
    }
}
