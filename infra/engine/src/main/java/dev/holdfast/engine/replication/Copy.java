package dev.holdfast.engine.replication;

import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.flow.BufferBudget;
import dev.holdfast.engine.state.Marks;
import io.netty.buffer.ByteBuf;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes a {@link Vote} on every marked part of a volume, for a rebuild, a catch-up or a resync. Each replica gets the client's writes all along,
 * and each vote is under the same lock as those, so one pass is enough. Only what differs is written, which leaves the data that a replica has
 * in its snapshots where it is.
 */
final class Copy implements Task {
    private static final int CHUNK_BYTES = 1 << 20;
    private static final int CHUNKS_AT_ONCE = 12;
    private static final int BYTES_AT_ONCE = 4 << 20;
    private static final int MAP_BYTES = 1 << 30;

    /** The disks then write while the copy goes on, and no flush takes long. */
    private static final long FLUSH_BYTES = 64L << 20;

    private final Scope scope;
    private final ReplicaGroup group;
    private final @Nullable Member target;
    private final Job job;
    private final Runnable whenCopied;
    private final CopyPlan plan;
    private final Tally tally = new Tally();
    private int chunks;
    private long chunkBytes;
    private boolean mapping;
    private boolean flushing;
    private long flushedBytes;

    /** {@code inDoubt} takes a block's offset, and says whether the members are to be made equal there. */
    record Scope(ReplicaGroup group, Size size, int blockBytes, LongPredicate inDoubt, Pace pace) {}

    /** Without a target, it is about the members alone. {@code whenCopied} runs just before the job succeeds. */
    Copy(Scope scope, @Nullable Member target, Marks marks, Job job, Runnable whenCopied) {
        this.scope = scope;
        this.group = scope.group();
        this.target = target;
        this.job = job;
        this.whenCopied = whenCopied;
        this.plan = new CopyPlan(marks, scope.size(), scope.blockBytes());
    }

    @Override
    public void resume() {
        if (target != null) {
            target.fault().ifPresent(job::fail);
        }
        while (!job.hasEnded() && !plan.isEmpty() && scope.pace().allowsMore() && startChunk()) {
            job.reach(plan.position());
        }
        job.reach(plan.position());
        if (job.hasEnded()) {
            group.end(this);
        } else if (plan.isEmpty()
                && !mapping
                && plan.mappedBytes() < scope.size().bytes()) {
            map();
        } else if (plan.isEmpty() && !mapping && chunks == 0) {
            flush(() -> {
                whenCopied.run();
                job.end(tally.outcome());
            });
        } else if (tally.copiedBytes() - flushedBytes >= FLUSH_BYTES) {
            flush(() -> {});
        }
    }

    @Override
    public void tick(long millis) {
        scope.pace().tick(millis);
        resume();
    }

    /** The first needs no buffers from the budget, so that no other volume can hold a copy up. */
    private boolean startChunk() {
        BufferBudget budget = scope.pace().budget();
        long reserved = chunks == 0
                ? 0
                : (long) plan.nextLength(CHUNK_BYTES) * group.members().size();
        if (chunks == CHUNKS_AT_ONCE || chunkBytes >= BYTES_AT_ONCE || !budget.tryReserve(reserved)) {
            return false;
        }
        CopyPlan.Span span = plan.take(CHUNK_BYTES);
        chunks++;
        chunkBytes += span.length();
        scope.pace().charge(span.length());
        ByteRange range = new ByteRange(span.offset(), span.length());
        new Vote(group, scope.blockBytes(), range, scope.inDoubt(), span.blank(), tally, (result, bytes) -> {
                    if (result != Result.OK) {
                        job.fail(FailureCode.ERROR, "No replica can read the bytes at " + span.offset() + ".");
                    }
                    budget.release(reserved);
                    chunks--;
                    chunkBytes -= span.length();
                    resume();
                })
                .start();
        return true;
    }

    /** No answer can go stale in a way that matters, since every later write goes to all of them. */
    private void map() {
        mapping = true;
        int length = (int) Math.min(MAP_BYTES, scope.size().bytes() - plan.mappedBytes());
        Request status = Request.of(Request.Command.STATUS, plan.mappedBytes(), length);
        group.begin(new Gather(group, group::writers, status, answers -> {
            Function<Member, ByteBuf> extents = party -> answers.getOrDefault(party, Extents.unknown(length));
            if (!job.hasEnded()) {
                plan.add(group.members().stream().map(extents).toList(), target == null ? null : extents.apply(target));
            }
            mapping = false;
            resume();
        }));
    }

    private void flush(Runnable then) {
        if (flushing) {
            return;
        }
        flushing = true;
        flushedBytes = tally.copiedBytes();
        Consumer<Result> flushed = result -> {
            flushing = false;
            if (result != Result.OK && target != null) {
                group.fail(target, Fault.Cause.IO_ERROR, Broadcast.describe(Request.FLUSH, result));
            } else if (result != Result.OK) {
                job.fail(FailureCode.ERROR, Broadcast.describe(Request.FLUSH, result));
            } else if (!job.hasEnded()) {
                then.run();
            }
            resume();
        };
        if (target == null) {
            Broadcast.flush(group, flushed);
        } else {
            target.send(Request.FLUSH, (result, nothing) -> flushed.accept(result));
        }
    }
}
