package dev.holdfast.engine.replication;

import dev.holdfast.commands.order.Fault;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A read or a status request, which the first usable member answers. After an error all other members are asked, and their bytes
 * are written over the bad ones. The range is locked for that, so that they are not written over newer ones.
 */
final class Read implements Task {

    private final ReplicaGroup group;
    private final Request request;
    private final Completion completion;
    private final List<Member> failed = new ArrayList<>(0);
    private final List<Member> heard = new ArrayList<>(0);

    private @Nullable ByteBuf found;
    private boolean contradicted;
    private RangeLock.@Nullable Hold hold;
    private @Nullable Member asked;
    private int attempt;
    private boolean awaitsLock;
    private int rewrites;

    Read(ReplicaGroup group, Request request, Completion completion) {
        this.group = group;
        this.request = request;

        this.completion = completion;
    }

    @Override
    public void resume() {
        if (awaitsLock || rewrites > 0 || (asked != null && group.canRead(asked))) {
            return;
        }
        int current = ++attempt;
        for (Member member : group.members()) {
            if (group.canRead(member) && !failed.contains(member) && !heard.contains(member)) {
                asked = member;
                member.send(request, (result, data) -> {
                    if (attempt == current && result != Result.CLOSED) {
                        answered(member, result, data);
                    }
                });
                return;
            }
        }
        asked = null;
        if (found == null) {
            giveUpIfAllFailed();
        } else {
            rewrite(found);
        }
    }

    private void answered(Member member, Result result, ByteBuf data) {
        if (result == Result.OK && failed.isEmpty()) {
            finish(Result.OK, data);
        } else if (result == Result.OK) {
            hear(member, data);
        } else if (request.command() == Request.Command.STATUS) {
            finish(Result.OK, Extents.unknown(request.length()));
        } else {
            asked = null;
            failed.add(member);
            if (hold != null) {
                resume();
            } else {
                awaitsLock = true;
                group.locks().acquireClusters(request.offset(), request.length(), this::resumeLocked);
            }
        }
    }

    private void resumeLocked(RangeLock.Hold granted) {
        hold = granted;

        awaitsLock = false;
        resume();
    }

    private void hear(Member member, ByteBuf data) {
        if (found == null) {
            found = data.retainedSlice();
        }
        contradicted |= !found.equals(data);
        heard.add(member);
        asked = null;
        resume();
    }

    /** Bytes that a member contradicts, or might, are not spread: they would gain a majority by it. */
    private void rewrite(ByteBuf data) {
        boolean agreed = !contradicted
                && group.members().stream().allMatch(member -> heard.contains(member) || failed.contains(member));
        List<Member> mended = agreed ? failed : List.of();
        rewrites = mended.size() + 1;
        failed.forEach(group::countFailedRead);
        for (Member bad : mended) {
            bad.send(Request.write(request.offset(), data), (result, nothing) -> {
                if (result != Result.OK) {
                    group.fail(bad, Fault.Cause.IO_ERROR, "A read failed, and the block could not be written again.");
                }
                rewritten(data);
            });
        }
        rewritten(data);
    }

    private void rewritten(ByteBuf data) {
        if (--rewrites == 0) {
            found = null;
            finish(Result.OK, data);
            data.release();
        }
    }

    /** Only this request fails. */
    private void giveUpIfAllFailed() {
        if (group.isClosed()) {
            finish(Result.CLOSED, Unpooled.EMPTY_BUFFER);
        } else if (failed.containsAll(group.members())) {
            finish(Result.IO_ERROR, Unpooled.EMPTY_BUFFER);
        }
    }

    private void finish(Result result, ByteBuf data) {
        attempt++;
        if (group.end(this)) {
            if (hold != null) {
                hold.release();
            }
            completion.complete(result, data);
        }
    }
}
