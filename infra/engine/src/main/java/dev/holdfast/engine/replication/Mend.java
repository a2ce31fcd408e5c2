package dev.holdfast.engine.replication;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.scrub.ScrubRound;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.ByteRanges;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.hash.ChunkHasher;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Reads each suspect chunk of one view from all replicas, under the lock that a client's write takes, and writes the blocks that a {@link Verdict}
 * has decided to the replicas that lack them.
 */
final class Mend implements Task {
    /** With five replicas, that is about what a copy takes for its first piece. */
    private static final int CHUNKS_AT_ONCE = 4;

    private final Copy.Scope scope;
    private final RecordKeeper records;
    private final View view;
    private final ReplicaGroup group;
    private final List<ByteRange> disputed;
    private final Iterator<Suspect> suspects;
    private final Job job;
    private final Supplier<Outcome> outcome;
    private final ChunkHasher hasher = new ChunkHasher();
    private int chunks;
    private boolean mustFlush;
    private boolean flushing;

    /** {@code group} has the view's exports. */
    record View(ScrubRound round, int index, Size size, ReplicaGroup group, Findings findings) {}

    Mend(
            Copy.Scope scope,
            RecordKeeper records,
            View view,
            List<Suspect> suspects,
            Job job,
            Supplier<Outcome> outcome) {
        this.scope = scope;
        this.records = records;
        this.view = view;
        this.group = view.group();
        this.disputed = view.findings().disputed();
        this.suspects = suspects.iterator();
        this.job = job;
        this.outcome = outcome;
        // A dispute must not end on writes that a crash could take back, whoever has made them.
        this.mustFlush = !disputed.isEmpty();
    }

    /** Until the frontends have sent their requests again, the replicas may differ without any damage. */
    @Override
    public void resume() {
        while (mayWrite()
                && suspects.hasNext()
                && chunks < CHUNKS_AT_ONCE
                && scope.pace().allowsMore()
                && !records.isResending()) {
            start(suspects.next());
        }
        if (job.hasEnded()) {
            group.end(this);
        } else if (!suspects.hasNext() && chunks == 0 && !flushing) {
            flushing = true;
            if (mustFlush) {
                Broadcast.flush(group, this::flushed);
            } else {
                flushed(Result.OK);
            }
        }
    }

    @Override
    public void tick(long millis) {
        scope.pace().tick(millis);
        resume();
    }

    /** A replica that has joined since the order may be a copy of the damage, which the order's disputes do not tell. */
    private boolean mayWrite() {
        if (records.doubt() != null
                || !scope.group().writers().stream()
                        .map(Member::id)
                        .collect(Collectors.toSet())
                        .equals(Set.copyOf(view.round().members()))) {
            job.fail(FailureCode.STALE, "The volume's replicas have changed.");
        }
        return !job.hasEnded();
    }

    private void start(Suspect suspect) {
        long offset = suspect.range().offset();
        Request read = Request.of(Request.Command.READ, offset, (int)
                Math.min(suspect.range().length(), view.size().bytes() - offset));
        chunks++;
        scope.pace().charge(read.length());
        group.locks()
                .acquireClusters(
                        offset,
                        read.length(),
                        hold -> group.begin(new Gather(group, group::members, read, answers -> {
                            Iterator<Write> writes =
                                    mayWrite() ? judge(suspect, read, answers).iterator() : Collections.emptyIterator();
                            send(writes, () -> {
                                hold.release();
                                chunks--;
                                resume();
                            });
                        })));
    }

    private record Write(Member member, Verdict.Block block) {}

    private List<Write> judge(Suspect suspect, Request read, Map<Member, ByteBuf> answers) {
        Map<ReplicaId, ByteBuffer> copies = new LinkedHashMap<>();
        answers.forEach((member, bytes) -> copies.put(member.id(), ByteBuffer.wrap(ByteBufUtil.getBytes(bytes))));
        Verdict.Hearing hearing = new Verdict.Hearing(
                view.round(),
                view.index() < view.round().snapshots().size(),
                new ByteRange(read.offset(), read.length()),
                scope.blockBytes(),
                (int) suspect.range().length(),
                copies,
                suspect.stored().get(view.index()),
                block -> ByteRanges.overlap(disputed, block, scope.blockBytes()));
        Verdict verdict = hearing.decide(hasher);
        view.findings().fetched((long) read.length() * copies.size());
        if (verdict.overruled()) {
            view.findings().overruled(suspect.range());
        }
        List<Write> writes = new ArrayList<>();
        for (Verdict.Block block : verdict.blocks()) {
            if (block.right() == null) {
                view.findings().undecided(view.index(), block.range());
                continue;
            }
            for (Member member : group.members()) {
                ByteBuffer copy = copies.get(member.id());
                if (copy == null || !hearing.part(copy, block.range()).equals(block.right())) {
                    writes.add(new Write(member, block));
                }
            }
        }
        return writes;
    }

    /** One at a time, since zeroes must not be written beside another write to their cluster. */
    private void send(Iterator<Write> writes, Runnable then) {
        if (!writes.hasNext() || job.hasEnded()) {
            then.run();
            return;
        }
        Write next = writes.next();
        Request write = Request.write(
                next.block().range().offset(),
                Unpooled.wrappedBuffer(requireNonNull(next.block().right())));
        mustFlush = true;
        next.member().send(write, (result, nothing) -> {
            if (result == Result.OK) {
                view.findings().mended(next.member().id(), view.index(), next.block());
            } else if (result == Result.IO_ERROR) {
                job.fail(new Fault(
                        next.member().id(),
                        Fault.Cause.IO_ERROR,
                        "Its damage cannot be mended. " + Broadcast.describe(write, result)));
            } else {
                job.fail(FailureCode.ERROR, next.member().id() + ": " + Broadcast.describe(write, result));
            }
            send(writes, then);
        });
    }

    private void flushed(Result result) {
        if (result != Result.OK) {
            job.fail(FailureCode.ERROR, Broadcast.describe(Request.FLUSH, result));
        } else if (mayWrite()) {
            job.end(outcome.get());
        }
        group.end(this);
    }
}
