package dev.holdfast.engine.replication;

import dev.holdfast.commands.order.EngineTerms;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Clears the marks of the writes that every replica has made durable. A sweep is a flush and then a store, on the same members, so a replica
 * that has that store has the writes. Nothing is cleared while a replica is away, or the members may differ.
 */
final class Sweeper implements Task {
    /** No two sweeps are closer than this. */
    private static final long PAUSE_MILLIS = 5_000;

    /** A flush of the engine's own would slow a busy client down, so it waits this long, unless the client has been idle. */
    private static final long LONGEST_PAUSE_MILLIS = 60_000;

    private static final long IDLE_MILLIS = 1_000;
    private static final long COOLING_MILLIS = 15_000;

    private final ReplicaGroup group;
    private final RecordKeeper records;
    private boolean replicasAway;
    private @Nullable List<Member> sweeping;
    private long sweptMillis;
    private long idleMillis;
    private long cooledMillis;

    Sweeper(ReplicaGroup group, RecordKeeper records) {
        this.group = group;
        this.records = records;
    }

    void accept(EngineTerms terms) {
        replicasAway = !terms.away().isEmpty();
    }

    void noteWrite() {
        idleMillis = 0;
    }

    /** Flushes for the client, and makes use of that. */
    void flush(Consumer<Result> whenDone) {
        if (sweptMillis >= PAUSE_MILLIS && isWorthwhile()) {
            sweep(whenDone, () -> {});
        } else {
            Broadcast.flush(group, whenDone);
        }
    }

    /** It takes the place of a sweep under way, which may not cover the last writes. */
    void sweepNow(Runnable whenOver) {
        if (records.hasMarks() && mayClear()) {
            sweep(result -> {}, whenOver);
        } else {
            whenOver.run();
        }
    }

    /** Any change of the replicas ends a sweep. */
    @Override
    public void resume() {
        if (!group.writers().equals(sweeping)) {
            sweeping = null;
        }
    }

    @Override
    public void tick(long millis) {
        sweptMillis += millis;
        idleMillis = records.isWriting() ? 0 : idleMillis + millis;
        cooledMillis += millis;
        if (sweptMillis >= (idleMillis >= IDLE_MILLIS ? PAUSE_MILLIS : LONGEST_PAUSE_MILLIS) && isWorthwhile()) {
            sweep(result -> {}, () -> {});
        }
        if (cooledMillis >= COOLING_MILLIS) {
            cooledMillis = 0;
            records.cool();
        }
    }

    private boolean isWorthwhile() {
        return sweeping == null && records.hasMarks() && mayClear();
    }

    private boolean mayClear() {
        return !replicasAway
                && group.permit().count() == 0
                && group.writers().equals(group.members())
                && records.isLoaded()
                && records.doubt() == null
                && !records.isResending();
    }

    private void sweep(Consumer<Result> whenFlushed, Runnable whenOver) {
        List<Member> swept = new ArrayList<>(group.writers());
        sweeping = swept;
        sweptMillis = 0;
        records.beginSweep();
        Broadcast.flush(group, flushed -> {
            if (goesOn(swept, flushed)) {
                records.store(stored -> {
                    if (goesOn(swept, stored)) {
                        sweeping = null;
                        records.endSweep();
                    }
                    whenOver.run();
                });
            } else {
                whenOver.run();
            }
            whenFlushed.accept(flushed);
        });
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean goesOn(List<Member> swept, Result result) {
        if (sweeping == swept && (result != Result.OK || !mayClear())) {
            sweeping = null;
        }
        return sweeping == swept;
    }
}
