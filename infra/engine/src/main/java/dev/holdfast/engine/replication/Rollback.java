package dev.holdfast.engine.replication;

import static dev.holdfast.engine.replication.RangeLock.CLUSTER_BYTES;
import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.order.Fault;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the replicas equal again after a write for which none had room, since each may have taken another part of it. In each cluster, the
 * member that took least is copied over the others. That needs no room, because they were just written there.
 */
final class Rollback implements Task {
    private static final int SECTOR_BYTES = 512;

    private final ReplicaGroup group;
    private final Request write;
    private final Consumer<Result> whenDone;
    private final Map<Member, ByteBuf> contents = new LinkedHashMap<>();
    private RangeLock.@Nullable Hold hold;
    private List<Member> asked = List.of();
    private int doneBytes;
    private int awaited;

    private Rollback(ReplicaGroup group, Request write, Consumer<Result> whenDone) {
        this.group = group;
        this.write = write;
        this.whenDone = whenDone;
    }

    /** The write's data has to last until {@code whenDone}, which gets the client's answer. */
    static void start(ReplicaGroup group, Request write, Consumer<Result> whenDone) {
        Rollback rollback = new Rollback(group, write, whenDone);
        group.begin(rollback);
        // What it puts back may be zeroes.
        group.locks().acquireClusters(write.offset(), write.length(), granted -> {
            rollback.hold = granted;
            rollback.resume();
        });
    }

    @Override
    public void resume() {
        if (hold == null || awaited > 0) {
            return;
        }
        if (group.isClosed()) {
            finish(Result.CLOSED);
        } else if (doneBytes == write.length() || group.writers().size() == 1) {
            finish(Result.NO_SPACE);
        } else if (group.writers().stream().allMatch(Member::isOpen)) {
            readCluster();
        }
    }

    private void readCluster() {
        asked = group.writers();
        Request read = Request.of(Request.Command.READ, offset(), length());
        awaited = 1;
        asked.forEach(member -> send(member, read, this::compare));
        answered(this::compare);
    }

    private void compare() {
        awaited = 1;
        if (isUndisturbed()) {
            contents.entrySet().stream()
                    .filter(entry -> entry.getKey().votes() && !group.isTarget(entry.getKey()))
                    .map(Map.Entry::getValue)
                    .min(Comparator.comparingLong(this::sectorsTaken))
                    .ifPresent(kept -> contents.forEach((member, content) -> restore(member, content, kept)));
        }
        answered(this::advance);
    }

    private long sectorsTaken(ByteBuf content) {
        ByteBuf written = write.command() == Request.Command.WRITE
                ? write.data().slice(write.data().readerIndex() + doneBytes, length())
                : Unpooled.wrappedBuffer(new byte[length()]);
        return IntStream.iterate(0, index -> index < length(), index -> index + SECTOR_BYTES)
                .filter(index -> sameSector(content, written, index))
                .count();
    }

    /** Only the sectors that differ are sure to have room. */
    private void restore(Member member, ByteBuf content, ByteBuf kept) {
        int start = 0;
        for (int index = 0; start < length(); index += SECTOR_BYTES) {
            if (index >= length() || sameSector(content, kept, index)) {
                int end = Math.min(index, length());
                if (start < end) {
                    send(member, Request.write(offset() + start, kept.slice(start, end - start)), this::advance);
                }
                start = index + SECTOR_BYTES;
            }
        }
    }

    /** After a change of the replicas, the cluster is done again with those that are left. */
    private void advance() {
        contents.values().forEach(ByteBuf::release);
        contents.clear();
        doneBytes += isUndisturbed() ? length() : 0;
        resume();
    }

    private void send(Member member, Request request, Runnable afterLast) {
        awaited++;
        member.send(request, (result, data) -> {
            if (result == Result.OK && request.command() == Request.Command.READ) {
                contents.put(member, data.retainedSlice());
            } else if (result != Result.OK && hasOpenPeer(member)) {
                group.fail(member, Fault.Cause.IO_ERROR, "It may keep a part of a write that no replica had room for.");
            }
            answered(afterLast);
        });
    }

    private void answered(Runnable afterLast) {
        if (--awaited == 0) {
            afterLast.run();
        }
    }

    /** The last one has none to differ from. */
    private boolean hasOpenPeer(Member member) {
        return asked.stream().anyMatch(other -> !other.equals(member) && other.isOpen());
    }

    private boolean isUndisturbed() {
        return asked.equals(group.writers()) && asked.stream().allMatch(Member::isOpen);
    }

    private boolean sameSector(ByteBuf one, ByteBuf other, int index) {
        return ByteBufUtil.equals(one, index, other, index, Math.min(SECTOR_BYTES, length() - index));
    }

    private long offset() {
        return write.offset() + doneBytes;
    }

    private int length() {
        return (int) Math.min(write.length() - doneBytes, CLUSTER_BYTES - offset() % CLUSTER_BYTES);
    }

    private void finish(Result result) {
        if (group.end(this)) {
            requireNonNull(hold).release();
            whenDone.accept(result);
        }
    }
}
