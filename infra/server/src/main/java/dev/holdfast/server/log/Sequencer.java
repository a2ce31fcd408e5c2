package dev.holdfast.server.log;

import dev.holdfast.server.support.SharedRun;
import dev.holdfast.server.support.Ticker;
import io.quarkus.runtime.Quarkus;
import jakarta.inject.Singleton;
import java.time.Duration;

/**
 * Finds the end of the log, and sees to the events that were inserted outside a {@link Turn}, such as a refused request's.
 *
 * <p>Their insertion order will not do for a position: transactions commit in another order than they insert, so a reader that
 * pages by it skips events. They get theirs from the first turn after their commit.
 */
@Singleton
public final class Sequencer {
    private final Turns turns;
    private final Tail tail;
    private final LogEnd end;
    private final Lineage lineage;
    private final Ticker ticker = new Ticker(Duration.ofSeconds(1), "sequencer", this::catchUp);
    private final SharedRun<Boolean, Long> passes = new SharedRun<>(callers -> pass());

    /** The generation in which the log last had its known end. */
    private volatile int wholeIn = 1;

    Sequencer(Turns turns, Tail tail, LogEnd end, Lineage lineage) {
        this.lineage = lineage;
        this.turns = turns;
        this.tail = tail;
        this.end = end;
    }

    public Ticker start() {
        return ticker.start();
    }

    public void wake() {
        ticker.wake();
    }

    /** Returns a position at or after that of every event committed before the call. */
    public long catchUp() {
        return passes.get(true);
    }

    private long pass() {
        int generation = lineage.generation();
        LogEnd.Seen seen = end.look();
        if (!seen.whole()) {
            stopForRecovery();
        }
        wholeIn = generation;
        if (turns.current().isEmpty()) {
            end.advanceTo(seen.link());
        }
        long position =
                seen.pending() ? turns.take(Turn::position) : seen.link().position();
        tail.announce(position);
        return position;
    }

    /** All that this server remembers is of the lost log, so only a new process can recover. */
    private void stopForRecovery() {
        lineage.hold("The log lost position " + tail.head() + " under a running server.", wholeIn);
        Quarkus.asyncExit(1);
        throw lineage.objection().orElseGet(LogEnd::lost).exception();
    }
}
