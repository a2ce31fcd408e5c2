package chaos;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.DetachRequest;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.VolumeName;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import system.harness.Await;
import system.harness.Cluster;

/** Calls to a control plane that may be away for a while. */
final class Requests {
    /** A snapshot waits for a rebuild, which other faults can interrupt again and again. They can also spoil several attempts at rot. */
    private static final Duration PATIENCE = Duration.ofMinutes(20);

    private static final Duration PAUSE = Duration.ofMillis(500);

    /** What another fault may have made of the request since it was chosen. Any other refusal is a failure. */
    private static final Set<RefusalCode> RACES = EnumSet.of(
            RefusalCode.VOLUME_BUSY,
            RefusalCode.VOLUME_ATTACHED,
            RefusalCode.VOLUME_FAULTED,
            RefusalCode.ATTACHMENT_CHANGED,
            RefusalCode.NODE_UNREACHABLE,
            RefusalCode.PRECONDITION_FAILED,
            RefusalCode.REPLICA_NOT_FOUND,
            RefusalCode.LAST_REPLICA,
            RefusalCode.SNAPSHOT_NOT_FOUND,
            RefusalCode.TOO_MANY_SNAPSHOTS,
            RefusalCode.CANNOT_SHRINK,
            RefusalCode.NO_ROOM);

    private Requests() {}

    /** Repeats the call until it is answered. */
    static <T> T answered(String what, Supplier<T> call) {
        return until(what, call, answer -> true);
    }

    /** Asks seldom enough for many callers at once, and for long enough to outlast overlapping faults. */
    static <T> T until(String what, Supplier<T> look, Predicate<? super T> willDo) {
        return Await.until(what, PATIENCE, PAUSE, look, willDo);
    }

    static Optional<OperationInfo> unlessRefused(Supplier<OperationInfo> change) {
        return answered("the answer to a change", () -> {
            try {
                return Optional.of(change.get());
            } catch (ProblemException e) {
                if (RACES.stream().noneMatch(e.problem()::is)) {
                    throw e;
                }
                return Optional.empty();
            }
        });
    }

    /** Under one idempotency key, so that a lost answer does not hide a change that was made. */
    static Optional<OperationInfo> once(Function<ChangeOptions, OperationInfo> change) {
        ChangeOptions keyed = new ChangeOptions(Duration.ZERO, UUID.randomUUID().toString(), null, null);
        return unlessRefused(() -> change.apply(keyed));
    }

    static boolean succeeds(Cluster cluster, OperationInfo operation) {
        return until(
                                "the end of " + operation.id(),
                                () -> cluster.api().operation(operation.id(), Duration.ofSeconds(5)),
                                now -> now.state() != OperationState.RUNNING)
                        .state()
                == OperationState.SUCCEEDED;
    }

    static void detach(Cluster cluster, VolumeName volume, AttachmentId attachment) {
        answered(
                "the answer to a detach",
                () -> cluster.api().detach(volume, new DetachRequest(attachment), ChangeOptions.NO_WAIT));
    }
}
