package dev.holdfast.engine.replication;

import static dev.holdfast.engine.replication.Ballots.same;
import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.ByteRange;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a range from every replica under its lock, and has the members vote on each block. The winner is written to a copy's target, and to the members
 * where a write is in doubt. With a majority, it is also written to a member that cannot read. Elsewhere a difference is damage, which is left to a scrub.
 */
final class Vote {
    private final ReplicaGroup group;
    private final int blockBytes;
    private final Request read;
    private final LongPredicate inDoubt;
    private final boolean targetIsBlank;
    private final Tally tally;
    private final Completion completion;
    private final Map<Member, Deque<Request>> writes = new HashMap<>();
    private final BitSet tied = new BitSet();
    private RangeLock.@Nullable Hold hold;
    private List<Member> parties = List.of();
    private ByteBuf winner = Unpooled.EMPTY_BUFFER;
    private int awaited;

    /**
     * @param range starts with a block
     * @param inDoubt takes a block's offset
     * @param targetIsBlank the target has only zeroes there, or later writes, so it need not be read
     * @param completion is lent the bytes that have won
     */
    Vote(
            ReplicaGroup group,
            int blockBytes,
            ByteRange range,
            LongPredicate inDoubt,
            boolean targetIsBlank,
            Tally tally,
            Completion completion) {
        this.group = group;
        this.blockBytes = blockBytes;
        this.read = Request.of(Request.Command.READ, range.offset(), (int) range.length());
        this.inDoubt = inDoubt;
        this.targetIsBlank = targetIsBlank;
        this.tally = tally;
        this.completion = completion;
    }

    void start() {
        group.locks().acquireClusters(read.offset(), read.length(), granted -> {
            hold = granted;
            gather();
        });
    }

    private void gather() {
        group.begin(new Gather(group, targetIsBlank ? group::members : group::writers, read, this::count));
    }

    private void count(Map<Member, ByteBuf> answers) {
        parties = group.writers();
        List<Ballots.Ballot> votes = group.members().stream()
                .filter(member -> member.votes() && answers.containsKey(member))
                .map(member -> new Ballots.Ballot(group.originOf(member), requireNonNull(answers.get(member))))
                .toList();
        if (votes.isEmpty()) {
            finish(group.isClosed() ? Result.CLOSED : Result.IO_ERROR);
            return;
        }
        ByteBuf ofTarget = parties.stream()
                .filter(group::isTarget)
                .findFirst()
                .map(answers::get)
                .orElse(null);
        Ballots ballots = new Ballots(votes, ofTarget);
        tied.clear();
        winner = ballots.areUnanimous(read.length()) ? ballots.first().retain() : merge(ballots);
        tally.compared(read.length());
        awaited = 1;
        parties.forEach(party -> mend(party, answers.get(party)));
        answered();
    }

    private ByteBuf merge(Ballots ballots) {
        ByteBuf merged = Unpooled.wrappedBuffer(new byte[read.length()]);
        for (int index = 0; index < read.length(); index += blockBytes) {
            int length = Math.min(blockBytes, read.length() - index);
            Ballots.Winner won = ballots.winnerAt(index, length);
            merged.setBytes(index, won.bytes(), index, length);
            if (!won.hasMajority() && !inDoubt.test(read.offset() + index)) {
                tied.set(index / blockBytes);
                tally.disputed(read.offset() + index, length);
            }
        }
        return merged;
    }

    private void mend(Member party, @Nullable ByteBuf present) {
        boolean isTarget = group.isTarget(party);
        if (present == null && !(isTarget && targetIsBlank)) {
            group.countFailedRead(party);
        }
        if (present == null || !same(present, winner, 0, read.length())) {
            int start = 0;
            for (int index = 0; index < read.length(); index += blockBytes) {
                int length = Math.min(blockBytes, read.length() - index);
                boolean mayWrite = isTarget
                        || (present == null ? !tied.get(index / blockBytes) : inDoubt.test(read.offset() + index));
                if (!mayWrite || (present != null && same(present, winner, index, length))) {
                    write(party, start, index);
                    start = index + length;
                }
            }
            write(party, start, read.length());
        }
    }

    /** Zeroes must not be written beside another write to their cluster, so each party gets one write at a time. */
    private void write(Member party, int start, int end) {
        if (start < end) {
            tally.copied(end - start);
            Deque<Request> queue = writes.computeIfAbsent(party, unused -> new ArrayDeque<>());
            queue.add(Request.write(read.offset() + start, winner.slice(start, end - start)));
            if (queue.size() == 1) {
                awaited++;
                send(party, queue);
            }
        }
    }

    private void send(Member party, Deque<Request> queue) {
        Request write = queue.element();
        party.send(write, (result, nothing) -> {
            queue.remove();
            if (result != Result.OK) {
                queue.clear();
                group.fail(party, Fault.Cause.IO_ERROR, Broadcast.describe(write, result));
            }
            if (queue.isEmpty()) {
                answered();
            } else {
                send(party, queue);
            }
        });
    }

    /** A member that was closed meanwhile may be one in the next epoch, so the vote is taken again with those that there are. */
    private void answered() {
        if (--awaited > 0) {
            return;
        }
        if (parties.containsAll(group.members()) && group.members().stream().allMatch(Member::isOpen)) {
            finish(Result.OK);
        } else {
            winner.release();
            winner = Unpooled.EMPTY_BUFFER;
            gather();
        }
    }

    private void finish(Result result) {
        requireNonNull(hold).release();
        completion.complete(result, winner);
        winner.release();
    }
}
