package dev.holdfast.engine.replication;

import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.ByteRanges;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.flow.BufferBudget;
import dev.holdfast.engine.state.Geometry;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;

/**
 * One attachment's data path. It writes to every member and reads from one. With a permit, it goes on with a majority of them. Otherwise it
 * holds what it cannot finish, says why, and finishes it with the members of the next epoch.
 */
public final class Replicator {

    private final Geometry geometry;
    private final Pace pace;
    private final ReplicaGroup group;
    private final RecordKeeper records;
    private final Sweeper sweeper;
    private Size size = Size.ZERO;
    private Jobs jobs;
    private List<ByteRange> disputed = List.of();

    /** {@code whenChanged} is run when the {@link #health} may have changed. The clock only dates the drops. */
    public Replicator(BufferBudget budget, Geometry geometry, InstantSource clock, Runnable whenChanged) {
        this.geometry = geometry;
        this.pace = new Pace(budget);
        this.group = new ReplicaGroup(clock, whenChanged);
        this.records = new RecordKeeper(group, geometry);
        this.sweeper = new Sweeper(group, records);
        this.jobs = newJobs();
        group.begin(sweeper);
    }

    /**
     * Goes on with a new epoch's exports. Those have fenced the old ones, so whatever is unanswered can be sent again. Returns the damage
     * that earlier epochs have seen.
     *
     * @param members in the order in which they are to be read
     */
    public List<Fault> startEpoch(Size newSize, List<Connection> members, EpochStart start) {
        jobs.abort();
        records.endEpoch();
        size = newSize;
        disputed = start.terms().disputes().ranges();
        jobs = newJobs();
        sweeper.accept(start.terms());
        List<Fault> damage =
                group.startEpoch(members.stream().map(group::connect).toList(), start.terms());
        records.startEpoch(size, start);
        return damage;
    }

    public Size size() {
        return size;
    }

    /** The request has to lie within the volume. */
    public void submit(Request request, Completion completion) {
        switch (request.command()) {
            case READ, STATUS -> read(request, completion);
            case WRITE, ZERO -> {
                sweeper.noteWrite();
                Broadcast.write(group, records, request, completion);
            }
            case FLUSH -> sweeper.flush(completion::complete);
            case LOAD, STORE -> completion.complete(Result.INVALID);
        }
    }

    public Jobs jobs() {
        return jobs;
    }

    /** Lets that much time pass, which should be no more than a second. */
    public void tick(Duration time) {
        group.tick(time.toMillis());
    }

    public Health health() {
        return group.health();
    }

    /** It drops no more replicas in this epoch. Returns those that it has. */
    public List<Fault> revokePermit() {
        group.permit().revoke();
        return group.permit().drops();
    }

    /** Whether it keeps its marks until it is told that the frontends have {@link #resent}. */
    public boolean awaitsResend() {
        return records.isResending();
    }

    /** Every write that an earlier engine process left unanswered has been answered by this one. */
    public void resent() {
        records.resent();
    }

    /**
     * The client has gone. The exact map is stored first, since the flush that clears it may take long. {@code then} may not run if the epoch
     * ends first.
     */
    public void rest(Runnable then) {
        records.rest(() -> sweeper.sweepNow(() -> records.rest(then)));
    }

    /** Ends every request with {@link Result#CLOSED}. */
    public void close() {
        jobs.abort();
        group.close();
    }

    /** Where the members may differ, they are made equal first, so that no later read gives other bytes. */
    private void read(Request request, Completion completion) {
        if (!records.isInDoubt(request.offset(), request.length())) {
            group.begin(new Read(group, request, completion));
        } else if (request.command() == Request.Command.STATUS) {
            completion.complete(Result.OK, Extents.unknown(request.length()));
        } else {
            records.whenLoaded(() -> vote(request, completion));
        }
    }

    private void vote(Request read, Completion completion) {
        int block = geometry.blockBytes();
        int lead = (int) (read.offset() % block);
        long start = read.offset() - lead;
        long end =
                Math.min(size.bytes(), read.offset() + read.length() + Math.floorMod(-(lead + read.length()), block));
        new Vote(
                        group,
                        block,
                        new ByteRange(start, end - start),
                        this::isInDoubt,
                        false,
                        new Tally(),
                        (result, bytes) -> completion.complete(
                                result, result == Result.OK ? bytes.slice(lead, read.length()) : bytes))
                .start();
    }

    /** In a disputed block, the majority may consist of copies of the damage. */
    private boolean isInDoubt(long block) {
        return records.isInDoubt(block, 1) && !ByteRanges.overlap(disputed, block, geometry.blockBytes());
    }

    private Jobs newJobs() {
        return new Jobs(records, sweeper, new Copy.Scope(group, size, geometry.blockBytes(), this::isInDoubt, pace));
    }
}
