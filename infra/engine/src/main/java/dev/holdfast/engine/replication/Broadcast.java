package dev.holdfast.engine.replication;

import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.TypeNames;
import io.netty.buffer.ByteBuf;
import io.netty.util.ByteProcessor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A write, a flush or a store, which succeeds only once every member has taken it. Until then it waits. */
final class Broadcast implements Task {
    /** Disks fill up, and get room again, at slightly different moments. */
    private static final long FULL_ALONE_MILLIS = 2_000;

    /** How long there is to make room, when no member has any. */
    private static final long ALL_FULL_MILLIS = 30_000;

    private final ReplicaGroup group;
    private final Request request;
    private final Consumer<Result> whenDone;
    private final List<Leg> legs = new ArrayList<>(4);
    private long fullAloneMillis;
    private long allFullMillis;

    private final class Leg implements Completion {
        private final Member member;
        private @Nullable Result result;

        Leg(Member member) {
            this.member = member;
        }

        @Override
        public void complete(Result answer, ByteBuf data) {
            result = answer;
            if (answer == Result.OK) {
                resume();
            } else if (answer != Result.CLOSED && (answer != Result.NO_SPACE || group.isTarget(member))) {
                group.fail(member, Fault.Cause.IO_ERROR, describe(request, answer));
            }
        }
    }

    Broadcast(ReplicaGroup group, Request request, Consumer<Result> whenDone) {
        this.group = group;
        this.request = request;
        this.whenDone = whenDone;
    }

    /** A write first waits for the earlier ones that it overlaps, and then until every member has its region marked. */
    static void write(ReplicaGroup group, RecordKeeper records, Request request, Completion completion) {
        request.data().retain();
        ByteRange range = new ByteRange(request.offset(), request.length());
        Consumer<Result> answer = result -> {
            records.written(range);
            request.data().release();
            completion.complete(result);
        };
        Consumer<RangeLock.Hold> send = hold -> records.mark(range, marked -> {
            if (marked != Result.OK) {
                hold.release();
                answer.accept(marked);
                return;
            }
            group.begin(new Broadcast(group, request, result -> {
                if (result == Result.NO_SPACE) {
                    Rollback.start(group, request, answer);
                    hold.release();
                } else {
                    hold.release();
                    answer.accept(result);
                }
            }));
        });
        // A replica server takes a write of nothing but zeroes for a request to zero.
        if (request.data().forEachByte(ByteProcessor.FIND_NON_NUL) < 0) {
            group.locks().acquireClusters(request.offset(), request.length(), send);
        } else {
            group.locks().acquire(request.offset(), request.length(), send);
        }
    }

    /** Every acknowledged write is on every member already, so a flush waits for none. */
    static void flush(ReplicaGroup group, Consumer<Result> whenDone) {
        group.begin(new Broadcast(group, Request.FLUSH, whenDone));
    }

    static String describe(Request request, Result result) {
        return "A " + TypeNames.spell(request.command()) + " failed: "
                + (result == Result.NO_SPACE ? "No space left on device" : "Input/output error");
    }

    @Override
    public void resume() {
        boolean everywhere = true;
        for (Member member : request.changesData() ? group.writers() : group.members()) {
            Leg leg = legTo(member);
            if (leg == null) {
                leg = new Leg(member);
                legs.add(leg);

                member.send(request, leg);
            }
            everywhere &= leg.result == Result.OK && member.isOpen();
        }
        if (group.isClosed()) {
            finish(Result.CLOSED);
        } else if (everywhere && (group.dropsAreStored() || request.command() == Request.Command.STORE)) {
            finish(Result.OK);
        }
    }

    /** A full disk is the replica's fault if another has room, and otherwise the client's problem. */
    @Override
    public void tick(long millis) {
        legs.removeIf(leg -> !group.writers().contains(leg.member));
        List<Leg> full =
                legs.stream().filter(leg -> leg.result == Result.NO_SPACE).toList();
        if (full.isEmpty() || legs.stream().anyMatch(leg -> leg.result == null || !leg.member.isOpen())) {
            return;
        }
        if (full.size() < group.members().size()) {
            fullAloneMillis += millis;
        } else {
            allFullMillis += millis;
        }
        if (fullAloneMillis > FULL_ALONE_MILLIS) {
            fullAloneMillis = 0;
            full.forEach(leg -> group.fail(leg.member, Fault.Cause.IO_ERROR, describe(request, Result.NO_SPACE)));
        } else if (allFullMillis > ALL_FULL_MILLIS
                || (group.isFull() && full.size() >= group.members().size())) {
            group.markFull();

            finish(Result.NO_SPACE);
        } else {
            legs.removeAll(full);
            resume();
        }
    }

    private @Nullable Leg legTo(Member member) {
        for (Leg leg : legs) {
            if (leg.member.equals(member)) {
                return leg;
            }
        }
        return null;
    }

    private void finish(Result result) {
        if (group.end(this)) {
            whenDone.accept(result);
        }
    }
}
