package dev.holdfast.engine.replication;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.EngineTerms;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.scrub.Disputes;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A volume's members, the target of its copy, and the work that is under way on them. */
final class ReplicaGroup {
    private static final long FULL_MILLIS = 30_000;

    /** A disk with more bad places than this in one epoch is not worth mending. */
    private static final int MOST_FAILED_READS = 16;

    private final RangeLock locks = new RangeLock();
    private final Set<Task> tasks = new LinkedHashSet<>();
    private final Map<ReplicaId, Fault> damage = new LinkedHashMap<>();
    private final Runnable whenChanged;
    private final InstantSource clock;
    private final Set<ReplicaId> connected = new HashSet<>();
    private Permit permit;
    private Disputes disputes = Disputes.NONE;
    private boolean ofSnapshot;
    private int storedDrops;
    private Watchdog watchdog = new Watchdog();
    private List<Member> members = List.of();
    private List<Member> writers = List.of();
    private List<Member> late = List.of();
    private @Nullable Member target;
    private boolean stalled;

    private boolean closed;
    private long fullForMillis;

    ReplicaGroup(InstantSource clock, Runnable whenChanged) {
        this.clock = clock;
        this.permit = new Permit(clock);
        this.whenChanged = whenChanged;
    }

    /** For the exports about the replicas' snapshots. It drops none. */
    ReplicaGroup forSnapshots() {
        ReplicaGroup snapshot = new ReplicaGroup(clock, () -> {});
        snapshot.disputes = disputes;
        snapshot.ofSnapshot = true;
        return snapshot;
    }

    /** Members with the same origin and the same bytes have one vote between them. */
    ReplicaId originOf(Member member) {
        return disputes.originOf(member.id(), ofSnapshot);
    }

    /** For as many members as there are about to be. */
    void accept(EngineTerms terms, int memberCount) {
        permit.grant(terms, memberCount);
        disputes = terms.disputes();
    }

    RangeLock locks() {
        return locks;
    }

    /** The one that is read from comes first. */
    List<Member> members() {
        return members;
    }

    /** The members, and the target of a copy. */
    List<Member> writers() {
        return writers;
    }

    Optional<Member> member(ReplicaId id) {
        return members.stream().filter(member -> member.id().equals(id)).findFirst();
    }

    boolean canRead(Member member) {
        return member.isOpen() && !late.contains(member);
    }

    /** Whether the replica has been a member or a target in this epoch. Its export may then still have writes to land. */
    boolean hasUsed(ReplicaId replica) {
        return connected.contains(replica);
    }

    Permit permit() {
        return permit;
    }

    /** Until they are, the control plane could take a dropped replica for one that has every write. */
    boolean dropsAreStored() {
        return storedDrops == permit.count();
    }

    /** Every member has stored that many of the drops. */
    void dropsStored(int count) {
        if (storedDrops != count) {
            storedDrops = count;
            changed();
        }
    }

    /** Whether the members may differ, because a failed write has yet to be undone. */
    boolean isRollingBack() {
        return tasks.stream().anyMatch(Rollback.class::isInstance);
    }

    /** Whether a write has lately failed for want of room. Further ones must not wait, since reads queue behind them in the frontend. */
    boolean isFull() {
        return fullForMillis > 0;
    }

    void markFull() {
        fullForMillis = FULL_MILLIS;
    }

    boolean isClosed() {
        return closed;
    }

    void begin(Task task) {
        tasks.add(task);
        task.resume();
    }

    /** Returns false if it had ended before. */
    boolean end(Task task) {
        return tasks.remove(task);
    }

    Member connect(Connection connection) {
        Member member = new Member(connection);
        connection.whenLost(why -> fail(member, Fault.Cause.UNREACHABLE, why));
        return member;
    }

    /** Returns the damage that earlier epochs have seen. A damaged replica gets no second try, since that could hide a loss. */
    List<Fault> startEpoch(List<Member> next, EngineTerms terms) {
        List<Fault> earlier = List.copyOf(damage.values());
        damage.keySet().retainAll(next.stream().map(Member::id).toList());
        next.stream()
                .filter(member -> damage.containsKey(member.id()))
                .forEach(member -> member.close(damage.get(member.id())));
        connected.clear();
        permit = new Permit(clock);
        accept(terms, next.size());
        storedDrops = 0;
        watchdog = new Watchdog();
        become(next, null);
        return earlier;
    }

    /** Closes whoever is left out. Each unanswered request then goes to those that it has not been sent to. */
    void become(List<Member> nextMembers, @Nullable Member nextTarget) {
        List<Member> before = writers;
        members = List.copyOf(nextMembers);
        target = nextTarget;
        writers = Stream.concat(members.stream(), Stream.ofNullable(target)).toList();
        writers.forEach(writer -> connected.add(writer.id()));
        late = late.stream().filter(members::contains).toList();
        before.stream().filter(old -> !writers.contains(old)).forEach(old -> old.close(null));
        changed();
    }

    boolean isTarget(Member member) {
        return member.equals(target);
    }

    /** A target is just let go. A member holds every write until it is dropped, or the volume has recorded a set without it. */
    void fail(Member member, Fault.Cause cause, String detail) {
        if (member.isOpen()) {
            Fault fault = new Fault(member.id(), cause, detail);
            if (cause == Fault.Cause.IO_ERROR && members.contains(member)) {
                damage.put(member.id(), fault);
            }
            member.close(fault);
            become(members, isTarget(member) ? null : target);
        }
    }

    void countFailedRead(Member member) {
        if (member.countFailedRead() > MOST_FAILED_READS) {
            fail(member, Fault.Cause.IO_ERROR, "Its reads keep failing.");
        }
    }

    void close() {
        closed = true;
        become(List.of(), null);
    }

    void tick(long millis) {
        fullForMillis = Math.max(0, fullForMillis - millis);
        writers.forEach(writer -> writer.tick(millis));
        watchdog.tick(members, millis);
        Member copied = target;
        if (copied != null) {
            copied.missedDeadline(Long.MAX_VALUE).ifPresent(fault -> fail(copied, fault.cause(), fault.detail()));
        }
        dropFaulty();
        List<Member> nowLate = members.stream()
                .filter(member -> watchdog.blame(member).isPresent())
                .toList();
        if (!nowLate.equals(late) || stalled != Watchdog.allAreOut(members)) {
            late = nowLate;
            changed();
        }
        forEachTask(task -> task.tick(millis));
    }

    Health health() {
        boolean witnessed = Watchdog.anyKeepsUp(members);
        Stream<Fault> blamed = members.stream()
                .flatMap(member -> member.fault().or(() -> watchdog.blame(member)).stream())
                .filter(fault -> witnessed || fault.cause() == Fault.Cause.IO_ERROR);
        boolean anyLost = members.stream().anyMatch(member -> !member.isOpen() && !damage.containsKey(member.id()));
        return new Health(
                members.stream().map(Member::id).toList(),
                blamed.toList(),
                permit.drops(),
                stalled,
                anyLost && !witnessed);
    }

    private void dropFaulty() {
        List<Member> dropped = permit.dropFrom(members, watchdog);
        if (!dropped.isEmpty()) {
            become(members.stream().filter(member -> !dropped.contains(member)).toList(), target);
        }
    }

    void changed() {
        stalled = Watchdog.allAreOut(members);
        forEachTask(Task::resume);
        whenChanged.run();
    }

    private void forEachTask(Consumer<Task> action) {
        for (Task task : List.copyOf(tasks)) {
            if (tasks.contains(task)) {
                action.accept(task);
            }
        }
    }
}
