package dev.holdfast.engine.replication;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.state.Geometry;
import dev.holdfast.engine.state.Marks;
import dev.holdfast.engine.state.RecordVersion;
import dev.holdfast.engine.state.StateRecord;
import dev.holdfast.engine.state.WriteMap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the members' state records up to date. It reads them when an epoch begins, and stores a new version, one at a time, when a write
 * needs a region marked, a replica has been dropped, or marks have been cleared.
 */
final class RecordKeeper implements Task {
    private final ReplicaGroup group;
    private final Geometry geometry;
    private final List<Waiter> waiters = new ArrayList<>();
    private final Set<ByteRange> underWay = Collections.newSetFromMap(new IdentityHashMap<>());
    private final List<Runnable> whenWritten = new ArrayList<>();
    private WriteMap map;
    private Size size = Size.ZERO;
    private RecordVersion version = new RecordVersion(Epoch.FIRST, 0);
    private RecordVersion coversFrom = version;

    /** The last epoch whose writes the map in memory has. */
    private @Nullable Epoch mapped;

    /** The regions that every member has marked, and that no store under way clears. */
    private Marks stored;

    /** The map of the last store that began. */
    private @Nullable Marks sent;

    private @Nullable Marks doubt;
    private @Nullable Task loading;
    private @Nullable Task storing;
    private @Nullable Runnable whenIdle;
    private boolean wanted;
    private boolean resending;

    /** It waits for a region, or else for any store that begins from now on. */
    private record Waiter(@Nullable ByteRange range, Consumer<Result> then) {
        boolean liesIn(Marks regions) {
            return range != null && regions.covers(range.offset(), range.length());
        }
    }

    RecordKeeper(ReplicaGroup group, Geometry geometry) {
        this.group = group;
        this.geometry = geometry;
        this.map = new WriteMap(geometry);
        this.stored = geometry.noRegions(size);
    }

    /** Before the group has the new members, so that no store of the last epoch reaches them. */
    void endEpoch() {
        Stream.of(loading, storing, this)
                .flatMap(Stream::ofNullable)
                .filter(group::end)
                .forEach(Task::abandon);
        storing = null;
        loading = () -> {};
        stored = geometry.noRegions(size);
        waiters.removeIf(waiter -> waiter.range() == null);
    }

    void startEpoch(Size newSize, EpochStart start) {
        size = newSize;
        stored = geometry.noRegions(size);
        version = new RecordVersion(start.epoch(), 0);
        doubt = start.diverged() ? Marks.all(size) : null;
        resending |= start.resending();
        mapped = mapped != null && start.mayUseMapOf(mapped) ? start.epoch() : null;
        map.resize(size);
        loading = new Gather(group, group::members, Request.LOAD, answers -> loaded(start, answers));
        group.begin(loading);
        group.begin(this);
    }

    /** Marks a write's blocks, and goes on once its regions are stored. It counts as under way until it has been {@link #written}. */
    void mark(ByteRange write, Consumer<Result> then) {
        underWay.add(write);
        wanted |= map.mark(write.offset(), write.length());
        if (stored.covers(write.offset(), write.length())) {
            then.accept(Result.OK);
        } else {
            waiters.add(new Waiter(write, then));
        }
        resume();
    }

    void written(ByteRange write) {
        underWay.remove(write);
        if (!whenWritten.isEmpty() && !isWriting()) {
            List<Runnable> due = List.copyOf(whenWritten);
            whenWritten.clear();
            due.forEach(Runnable::run);
        }
    }

    /** Goes on once every member has stored a version that is newer than any so far. It does not go on if the epoch ends first. */
    void store(Consumer<Result> then) {
        waiters.add(new Waiter(null, then));
        resume();
    }

    /** A store on an old connection could land after a later one on a new connection. */
    void whenIdle(Runnable action) {
        whenIdle = action;
        resume();
    }

    /** Once the epoch's records have been read, or the volume is closed. */
    void whenLoaded(Runnable action) {
        group.begin(new Task() {
            @Override
            public void resume() {
                if ((isLoaded() || group.isClosed()) && group.end(this)) {
                    action.run();
                }
            }
        });
    }

    boolean isLoaded() {
        return loading == null;
    }

    /** Where the members may differ. Absent if they are alike. */
    @Nullable
    Marks doubt() {
        return doubt;
    }

    boolean isInDoubt(long offset, long length) {
        return doubt != null && doubt.overlaps(offset, length);
    }

    /** The members have been made equal, and flushed. */
    void alike() {
        doubt = null;
        group.members().forEach(member -> member.setVotes(true));
    }

    boolean isResending() {
        return resending;
    }

    void resent() {
        resending = false;
    }

    /** Reads a returned replica's record, to tell where it may differ from the members. */
    void missedBy(Member returned, Consumer<Marks> then) {
        returned.send(
                Request.LOAD,
                (result, bytes) -> then.accept(
                        StateRecord.parse(ByteBufUtil.getBytes(bytes))
                                        .filter(found -> found.isCoveredFrom(coversFrom))
                                        .isPresent()
                                ? map.blocks()
                                : Marks.all(size)));
    }

    boolean hasMarks() {
        return !map.isEmpty();
    }

    boolean isWriting() {
        return !underWay.isEmpty();
    }

    void beginSweep() {
        map.beginSweep(underWay);
    }

    /** Every member has flushed the writes from before the sweep, and has then stored the current version. */
    void endSweep() {
        map.endSweep();
        coversFrom = version;
        storeIfChanged();
    }

    /** No more writes are expected. Whoever inherits the map then takes no block for written that was not. */
    void rest(Runnable then) {
        if (isWriting()) {
            whenWritten.add(() -> rest(then));
            return;
        }
        map.cool();
        map.cool();
        if (map.blocks().equals(sent) && storing == null) {
            then.run();
        } else {
            store(result -> then.run());
        }
    }

    void cool() {
        map.cool();
        storeIfChanged();
    }

    @Override
    public void resume() {
        if (group.isClosed()) {
            List<Waiter> closed = List.copyOf(waiters);
            waiters.clear();
            closed.forEach(waiter -> waiter.then().accept(Result.CLOSED));
        }
        Runnable action = whenIdle;
        if (action != null && (storing == null || group.isClosed())) {
            whenIdle = null;
            action.run();
        }
        if (loading == null
                && storing == null
                && !group.isClosed()
                && (wanted || !waiters.isEmpty() || !group.dropsAreStored())) {
            beginStore();
        }
    }

    private void storeIfChanged() {
        wanted |= !(isAtRest() ? map.blocks() : map.regions()).equals(sent);
        resume();
    }

    private boolean isAtRest() {
        return map.isCold() && underWay.isEmpty();
    }

    private void loaded(EpochStart start, Map<Member, ByteBuf> answers) {
        Map<Member, StateRecord> records = new LinkedHashMap<>();
        answers.forEach((member, bytes) ->
                StateRecord.parse(ByteBufUtil.getBytes(bytes)).ifPresent(found -> records.put(member, found)));
        if (mapped == null) {
            inherit(start, records.values());
        }
        mapped = start.epoch();
        if (start.diverged()) {
            findDoubt(records);
        }
        loading = null;
        wanted = true;
        group.changed();
    }

    /** A member whose record is from before the map, beside one whose record is not, is a restored copy. */
    private void findDoubt(Map<Member, StateRecord> records) {
        long covered = records.values().stream()
                .filter(record -> record.isCoveredFrom(coversFrom))
                .count();
        if (covered < group.members().size()) {
            map.mark(Marks.all(size));
        }
        records.forEach((member, record) ->
                member.setVotes(covered == 0 || record.version().count() == 0 || record.isCoveredFrom(coversFrom)));
        doubt = map.blocks();
    }

    /**
     * Any member's map will do, since no write was sent before all of them had it. Without one, no replica that is away is covered. After a
     * clean stop of all replicas, its marks would only put blocks in doubt that are not.
     */
    private void inherit(EpochStart start, Collection<StateRecord> records) {
        boolean needed = start.diverged() || resending || !start.terms().away().isEmpty();
        StateRecord newest = records.stream()
                .filter(record -> needed
                        && record.map() != null
                        && start.mayUseMapOf(record.version().epoch()))
                .max(Comparator.comparing(StateRecord::version))
                .orElse(null);
        coversFrom = newest == null ? version.next() : newest.coversFrom();
        if (newest != null) {
            map.mark(requireNonNull(newest.map()));
        } else if (resending) {
            map.mark(Marks.all(size));
        }
    }

    private void beginStore() {
        wanted = false;
        version = version.next();
        Marks regions = isAtRest() ? geometry.noRegions(size) : map.regions();
        stored.keepOnly(regions);
        sent = isAtRest() ? map.blocks() : regions.copy();
        List<Fault> drops = group.permit().drops();
        List<Waiter> served = List.copyOf(waiters);
        Request store = Request.store(new StateRecord(version, drops, coversFrom, sent));
        storing = new Broadcast(group, store, result -> {
            stored = result == Result.OK ? regions : stored;
            List<Waiter> done = waiters.stream()
                    .filter(waiter -> served.contains(waiter) || (result == Result.OK && waiter.liesIn(regions)))
                    .toList();
            waiters.removeAll(done);
            done.forEach(waiter -> waiter.then().accept(result));
            storing = null;
            if (result == Result.OK) {
                group.dropsStored(drops.size());
            }
            resume();
        });
        group.begin(storing);
    }
}
