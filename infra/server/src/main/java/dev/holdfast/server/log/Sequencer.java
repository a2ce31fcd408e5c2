package dev.holdfast.server.log;

import dev.holdfast.server.support.CallBatcher;
import dev.holdfast.server.support.Ticker;
import io.quarkus.runtime.Quarkus;
import jakarta.inject.Singleton;
import java.time.Duration;

/**
 * Finds the end of the log, and sees to the events that were inserted outside an {@link AppendBatch}, such as a refused request's.
 *
 * <p>Their insertion order will not do for a position: transactions commit in another order than they insert, so a reader that
 * pages by it skips events. They get theirs from the first batch after their commit.
 */
@Singleton
public final class Sequencer {
    private final Appender appender;
    private final EventTail tail;
    private final LogEnd end;
    private final RecoveryState recoveryState;
    private final Ticker ticker = new Ticker(Duration.ofSeconds(1), "sequencer", this::catchUp);
    private final CallBatcher<Boolean, Long> lookups = new CallBatcher<>(callers -> lookUp());

    /** The generation in which the log last had its known end. */
    private volatile int wholeIn = 1;

    Sequencer(Appender appender, EventTail tail, LogEnd end, RecoveryState recoveryState) {
        this.recoveryState = recoveryState;
        this.appender = appender;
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
        return lookups.get(true);
    }

    private long lookUp() {
        int generation = recoveryState.generation();
        LogEnd.Seen seen = end.look();
        if (!seen.whole()) {
            stopForRecovery();
        }
        wholeIn = generation;
        if (appender.current().isEmpty()) {
            end.advanceTo(seen.link());
        }
        long position = seen.pending()
                ? appender.take(AppendBatch::position)
                : seen.link().position();
        tail.announce(position);
        return position;
    }

    /** All that this server remembers is of the lost log, so only a new process can recover. */
    private void stopForRecovery() {
        recoveryState.hold("The log lost position " + tail.head() + " under a running server.", wholeIn);
        Quarkus.asyncExit(1);
        throw recoveryState.objection().orElseGet(LogEnd::lost).exception();
    }
}
