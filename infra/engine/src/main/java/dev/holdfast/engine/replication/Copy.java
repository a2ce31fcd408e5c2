package dev.holdfast.engine.replication;

import static dev.holdfast.engine.replication.RangeLock.CLUSTER_BYTES;
import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.flow.BufferBudget;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes one replica equal to the trusted members, for a rebuild or a resync. The replica gets the client's writes all along, and each
 * chunk is copied under the same lock as those, so one pass is enough. Only what differs is written, which leaves the data that the
 * replica has in its snapshots where it is.
 */
final class Copy implements Task {
    private static final int CHUNK_BYTES = 1 << 20;
    private static final int CHUNKS_AT_ONCE = 4;
    private static final int MAP_BYTES = 1 << 30;

    /** The target's disk then writes while the copy goes on, and no flush takes long. */
    private static final long FLUSH_BYTES = 64L << 20;

    private final ReplicaGroup group;
    private final Member target;
    private final long sizeBytes;
    private final BufferBudget budget;
    private final LongSupplier bytesPerSecond;
    private final Job job;
    private final CopyPlan plan = new CopyPlan();
    private int chunks;
    private boolean mapping;
    private boolean flushing;
    private long unflushedBytes;
    private long allowedBytes;

    /** A {@code bytesPerSecond} of 0 is no limit. */
    Copy(ReplicaGroup group, Member target, Size size, BufferBudget budget, LongSupplier bytesPerSecond, Job job) {
        this.group = group;
        this.target = target;
        this.sizeBytes = size.bytes();
        this.budget = budget;
        this.bytesPerSecond = bytesPerSecond;
        this.job = job;
    }

    @Override
    public void resume() {
        target.fault().ifPresent(job::fail);
        while (!job.hasEnded() && !plan.isEmpty() && mayStartChunk()) {
            new Chunk(plan.take(CHUNK_BYTES), chunks > 0).start();
        }
        job.reach(plan.position());
        if (job.hasEnded()) {
            group.end(this);
        } else if (plan.isEmpty() && !mapping && plan.mappedBytes() < sizeBytes) {
            map();
        } else if (plan.isEmpty() && !mapping && chunks == 0) {
            flush(() -> {
                target.setTrusted(true);
                job.succeed();
            });
        } else if (unflushedBytes >= FLUSH_BYTES) {
            flush(() -> {});
        }
    }

    @Override
    public void tick(long millis) {
        allowedBytes = Math.min(0, allowedBytes) + bytesPerSecond.getAsLong() * millis / 1000;
        resume();
    }

    /** The first needs no buffers from the budget, so that no other volume can hold a copy up. */
    private boolean mayStartChunk() {
        return (allowedBytes > 0 || bytesPerSecond.getAsLong() == 0)
                && (chunks == 0 || (chunks < CHUNKS_AT_ONCE && budget.tryReserve(CHUNK_BYTES)));
    }

    /** Neither answer can go stale in a way that matters, since every later write goes to both sides. */
    private void map() {
        mapping = true;
        int length = (int) Math.min(MAP_BYTES, sizeBytes - plan.mappedBytes());
        Request status = Request.of(Request.Command.STATUS, plan.mappedBytes(), length);
        group.begin(new Read(group, status, false, (unused, source) -> {
            source.retain();
            target.send(status, (result, extents) -> {
                plan.add(source, result == Result.OK ? extents : Extents.unknown(length));
                source.release();
                mapping = false;
                resume();
            });
        }));
    }

    private void flush(Runnable then) {
        if (!flushing) {
            flushing = true;
            unflushedBytes = 0;
            ask(Request.FLUSH, (result, nothing) -> {
                flushing = false;
                if (result == Result.OK) {
                    then.run();
                }
                resume();
            });
        }
    }

    private void ask(Request request, Completion completion) {
        target.send(request, (result, data) -> {
            if (result != Result.OK) {
                group.fail(target, Fault.Cause.IO_ERROR, Broadcast.describe(request, result));
            }
            completion.complete(result, data);
        });
    }

    private final class Chunk {
        private final CopyPlan.Span span;
        private final boolean reserved;
        private final Request read;
        private ByteBuf source = Unpooled.EMPTY_BUFFER;
        private RangeLock.@Nullable Hold hold;
        private int awaited = 1;

        Chunk(CopyPlan.Span span, boolean reserved) {
            this.span = span;
            this.reserved = reserved;
            this.read = Request.of(Request.Command.READ, span.offset(), span.length());
        }

        void start() {
            chunks++;
            allowedBytes -= bytesPerSecond.getAsLong() == 0 ? 0 : span.length();
            group.locks().acquireClusters(span.offset(), span.length(), granted -> {
                hold = granted;
                group.begin(new Read(group, read, true, this::sourceRead));
            });
        }

        private void sourceRead(Result result, ByteBuf data) {
            source = data.retain();
            if (result != Result.OK) {
                job.fail(FailureCode.ERROR, "No replica can read the bytes at " + span.offset() + ".");
            } else if (span.blank()) {
                write(0, span.length());
            } else {
                awaited++;
                ask(read, (answer, present) -> {
                    if (answer == Result.OK) {
                        writeDifferences(present);
                    }
                    answered();
                });
            }
            answered();
        }

        private void writeDifferences(ByteBuf present) {
            int start = 0;
            for (int index = 0; index < span.length(); index += CLUSTER_BYTES) {
                int length = Math.min(CLUSTER_BYTES, span.length() - index);
                if (source.nioBuffer(source.readerIndex() + index, length)
                        .equals(present.nioBuffer(present.readerIndex() + index, length))) {
                    write(start, index);
                    start = index + length;
                }
            }
            write(start, span.length());
        }

        private void write(int start, int end) {
            if (start < end) {
                awaited++;
                unflushedBytes += end - start;
                ByteBuf part = source.slice(source.readerIndex() + start, end - start);
                ask(Request.write(span.offset() + start, part), (result, nothing) -> answered());
            }
        }

        private void answered() {
            if (--awaited == 0) {
                source.release();
                budget.release(reserved ? CHUNK_BYTES : 0);
                chunks--;
                requireNonNull(hold).release();
                resume();
            }
        }
    }
}
