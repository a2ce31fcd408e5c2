package dev.holdfast.projections.volume;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.ScrubEvent.DamageSuspected;
import dev.holdfast.commands.event.ScrubEvent.DisputesChanged;
import dev.holdfast.commands.event.ScrubEvent.ScrubCompleted;
import dev.holdfast.commands.event.ScrubEvent.SuspicionEnded;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.scrub.ScrubResult;
import dev.holdfast.commands.value.ByteRange;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How a volume's scrubs have gone.
 *
 * @param stop how the latest one ended, if that was short of the end
 * @param disputedSince absent while nothing is {@code disputed}
 */
public record ScrubsView(
        @Nullable OperationId running,
        @Nullable ScrubResult last,
        @Nullable Stop stop,
        List<ByteRange> disputed,
        @Nullable Instant disputedSince,
        @Nullable Instant suspectedSince) {
    public static final ScrubsView NONE = new ScrubsView(null, null, null, List.of(), null, null);

    public record Stop(Instant at, boolean cancelled) {}

    ScrubsView on(Logged logged) {
        Event event = logged.event();
        if (event instanceof OperationStarted started && started.kind() == OperationKind.SCRUB) {
            return new ScrubsView(started.operationId(), last, null, disputed, disputedSince, suspectedSince);
        } else if (event instanceof OperationEnded ended && ended.operationId().equals(running)) {
            Reason reason = ended.reason();
            return new ScrubsView(
                    null,
                    last,
                    reason == null ? null : new Stop(logged.time(), reason.code() == Reason.Code.CANCELLED),
                    disputed,
                    disputedSince,
                    suspectedSince);
        } else if (event instanceof ScrubCompleted done) {
            ScrubResult result = new ScrubResult(
                    requireNonNull(logged.recorded().origin().operationId()),
                    logged.time(),
                    done.hashedBytes(),
                    done.mendedBytes(),
                    done.disputedBytes());
            return new ScrubsView(running, result, stop, disputed, disputedSince, suspectedSince);
        } else if (event instanceof DamageSuspected || event instanceof SuspicionEnded) {
            return new ScrubsView(
                    running,
                    last,
                    stop,
                    disputed,
                    disputedSince,
                    event instanceof DamageSuspected ? logged.time() : null);
        }
        return event instanceof DisputesChanged changed ? disputing(changed.ranges(), logged.time()) : this;
    }

    ScrubsView disputing(List<ByteRange> ranges, Instant time) {
        return new ScrubsView(
                running,
                last,
                stop,
                ranges,
                ranges.isEmpty() ? null : Objects.requireNonNullElse(disputedSince, time),
                suspectedSince);
    }
}
