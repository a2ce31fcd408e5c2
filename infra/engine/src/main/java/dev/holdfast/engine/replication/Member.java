package dev.holdfast.engine.replication;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Fault;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * One replica as the engine uses it in one epoch: its requests, how long they have waited, and what has gone wrong. Its time is the sum
 * of the ticks, so a pause of the engine's own is not held against it.
 */
final class Member {
    /** QEMU works on 16 requests of a connection at a time. The last place is kept for a probe, which tells a slow disk from a silent server. */
    private static final int WINDOW = 15;

    private static final Request PROBE = Request.of(Request.Command.READ, 0, 0);
    private static final long PROBE_MILLIS = 1_000;
    private static final long LAG_MILLIS = 2_000;
    private static final long SILENCE_MILLIS = 5_000;
    private static final long REQUEST_MILLIS = 10_000;
    private static final long FLUSH_MILLIS = 30_000;
    private static final long LONGEST_MILLIS = 120_000;

    /** Any request may have to wait while earlier writes go to the disk, and a slow disk takes this many. */
    private static final long BYTES_PER_MILLI = 16_000;

    private final Connection connection;
    private final Queue<Pending> queued = new ArrayDeque<>();
    private final List<Pending> sent = new ArrayList<>();
    private boolean votes = true;
    private boolean open = true;
    private boolean probing;
    private @Nullable Fault fault;
    private long nowMillis;
    private long heardMillis;
    private long unflushedBytes;
    private int failedReads;

    private final class Pending implements Completion {
        private final Request request;
        private final Completion completion;
        private long sentMillis;
        private long flushedBytes;

        Pending(Request request, Completion completion) {
            this.request = request;
            this.completion = completion;
        }

        @Override
        public void complete(Result result, ByteBuf data) {
            sent.remove(this);
            heardMillis = nowMillis;
            unflushedBytes = Math.max(0, unflushedBytes - flushedBytes);
            Pending next = queued.poll();
            if (next != null) {
                transmit(next);
            }
            completion.complete(result, data);
        }
    }

    Member(Connection connection) {
        this.connection = connection;
    }

    ReplicaId id() {
        return connection.replicaId();
    }

    /** Whether its bytes count where the members differ. Those of a copy from before the map do not. */
    boolean votes() {
        return votes;
    }

    void setVotes(boolean now) {
        votes = now;
    }

    boolean isOpen() {
        return open;
    }

    /** Why it was closed, unless it was just no longer needed. */
    Optional<Fault> fault() {
        return Optional.ofNullable(fault);
    }

    /** The request's data has to last until the completion. That comes at once if the member is closed. */
    void send(Request request, Completion completion) {
        if (!open) {
            completion.complete(Result.CLOSED);
        } else if (sent.size() < WINDOW) {
            transmit(new Pending(request, completion));
        } else {
            queued.add(new Pending(request, completion));
        }
    }

    void close(@Nullable Fault cause) {
        if (open) {
            open = false;
            fault = cause;
            heardMillis = nowMillis;
            connection.close();
            List<Pending> unanswered = new ArrayList<>(sent);
            unanswered.addAll(queued);
            sent.clear();
            queued.clear();
            unanswered.forEach(pending -> pending.completion.complete(Result.CLOSED));
        }
    }

    /** Returns how many there have been. */
    int countFailedRead() {
        return ++failedReads;
    }

    void tick(long millis) {
        nowMillis += millis;
        if (open && !probing && nowMillis - heardMillis >= PROBE_MILLIS) {
            probing = true;
            // Its silence counts from the question.
            heardMillis = nowMillis;
            connection.send(PROBE, (result, data) -> {
                probing = false;
                heardMillis = nowMillis;
            });
        }
    }

    boolean keepsUp() {
        return open && silentMillis() < LAG_MILLIS && oldestMillis() < LAG_MILLIS;
    }

    /** The deadline that it has missed, if no more than {@code watchedMillis} of any wait counts. */
    Optional<Fault> missedDeadline(long watchedMillis) {
        if (open && Math.min(silentMillis(), watchedMillis) >= SILENCE_MILLIS) {
            return Optional.of(new Fault(id(), Fault.Cause.UNREACHABLE, "Its replica server does not answer."));
        } else if (open && !sent.isEmpty() && Math.min(oldestMillis(), watchedMillis) >= deadlineMillis()) {
            return Optional.of(new Fault(id(), Fault.Cause.UNREACHABLE, "Its disk hangs."));
        }
        return Optional.empty();
    }

    private long deadlineMillis() {
        boolean flushing = sent.stream()
                .map(pending -> pending.request)
                .anyMatch(
                        request -> request.command() == Request.Command.FLUSH || (request.flags() & Request.FUA) != 0);
        return Math.min(LONGEST_MILLIS, (flushing ? FLUSH_MILLIS : REQUEST_MILLIS) + unflushedBytes / BYTES_PER_MILLI);
    }

    /** For one that is closed, since then. */
    long silentMillis() {
        return probing || !open ? nowMillis - heardMillis : 0;
    }

    private long oldestMillis() {
        return sent.isEmpty() ? 0 : nowMillis - sent.get(0).sentMillis;
    }

    private void transmit(Pending pending) {
        pending.sentMillis = nowMillis;
        unflushedBytes += pending.request.data().readableBytes();
        pending.flushedBytes = pending.request.command() == Request.Command.FLUSH ? unflushedBytes : 0;
        sent.add(pending);
        connection.send(pending.request, pending);
    }
}
