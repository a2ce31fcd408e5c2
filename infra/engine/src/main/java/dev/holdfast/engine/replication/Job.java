package dev.holdfast.engine.replication;

import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.scrub.ScrubRound;
import dev.holdfast.commands.snapshot.SizedSnapshot;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.hash.HashReport;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A step of a repair or of a snapshot, as far as it has come. It is good for one epoch. */
public final class Job {
    private @Nullable Outcome outcome;
    private long doneBytes;
    private Runnable whenEnded = () -> {};

    /** What a job does with the replicas that it is given. */
    public enum Kind {
        /** Fills a new replica, which from then on gets every write. */
        COPY,
        /** Does the same for a replica that has returned, but only where it may have missed a write. */
        CATCH_UP,
        /** Does that for one snapshot. The returned replica's export of it comes first, and then the members'. */
        CATCH_UP_SNAPSHOT,
        /** Makes the replica that has been filled or has caught up a member. */
        SPLICE,
        /** Makes the members equal. */
        RESYNC,
        /** Fails if the engine has used the replica in this epoch. */
        CHECK_UNWRITTEN,
        /** Reads the members' reports for a round of a scrub, and finds the chunks on which they disagree. */
        COMPARE,
        /** Mends those chunks, in one snapshot or in the volume. The volume comes last, and its outcome is the round's. */
        MEND,
        /** Moves to other exports of the members, between two writes. */
        CUT
    }

    public record Id(
            OperationId operationId,
            Kind kind,
            @Nullable SizedSnapshot snapshot,
            @Nullable ScrubRound round) {
        public Id(OperationId operationId, Kind kind) {
            this(operationId, kind, null, null);
        }

        /** That of the exports that the job is given. */
        public Size exportSize(Size volume) {
            return kind == Kind.COMPARE ? new Size(HashReport.BYTES) : snapshot == null ? volume : snapshot.sizeBytes();
        }
    }

    /** Empty while it runs. */
    public Optional<Outcome> outcome() {
        return Optional.ofNullable(outcome);
    }

    /** How far into the volume a copy has come. */
    public Size done() {
        return new Size(doneBytes);
    }

    /** Replaces any earlier listener. */
    public void whenEnded(Runnable listener) {
        whenEnded = listener;
    }

    boolean hasEnded() {
        return outcome != null;
    }

    void reach(long bytes) {
        doneBytes = bytes;
    }

    void succeed() {
        end(new Outcome.Done());
    }

    void fail(FailureCode code, String detail) {
        end(Outcome.Failed.because(code, detail));
    }

    void fail(Fault fault) {
        end(new Outcome.Failed(FailureCode.ERROR, fault.replicaId() + ": " + fault.detail(), List.of(fault)));
    }

    void end(Outcome first) {
        if (outcome == null) {
            outcome = first;
            whenEnded.run();
        }
    }
}
