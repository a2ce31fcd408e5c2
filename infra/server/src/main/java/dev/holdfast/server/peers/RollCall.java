package dev.holdfast.server.peers;

import dev.holdfast.server.settings.Launch;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.support.Ticker;
import jakarta.inject.Singleton;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Once a second, signs the table of servers, reads it, and evicts the servers that have died or frozen. In between it
 * listens for the {@link Bell}.
 *
 * <p>Evicting a healthy server by mistake costs only time: its transactions are rolled back, and it signs again.
 */
@Singleton
public final class RollCall {
    private static final Logger LOG = Logger.getLogger(RollCall.class);
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final Duration PAUSE = Duration.ofMillis(1);

    private final Launch launch;
    private final Peers peers;
    private final Bell bell;
    private @Nullable RollBook book;
    private long signedAtNanos;
    private long presentSinceNanos;
    private volatile boolean stopped;

    RollCall(Launch launch, Peers peers, Bell bell) {
        this.launch = launch;
        this.peers = peers;
        this.bell = bell;
    }

    /** Returns after the first call, with what takes this server off the roll. */
    public Runnable start() {
        withBook(open -> {
            // Release 0.2 claimed processors under the ID of its data directory.
            open.releaseClaimsOf(launch.serverId());
            call(open);
        });
        Ticker ticker = Ticker.every(PAUSE, "roll-call", this::tick);
        Ticker ringer = bell.start();
        return () -> {
            stopped = true;
            ticker.stop();
            ringer.stop();
            leave();
        };
    }

    private void tick() {
        try {
            withBook(open -> {
                Duration due = INTERVAL.minusNanos(System.nanoTime() - signedAtNanos);
                if (due.isNegative()) {
                    call(open);
                } else {
                    open.listen(due).forEach(bell::heard);
                }
            });
        } catch (Sql.Failure e) {
            LockSupport.parkNanos(INTERVAL.toNanos() / 2);
            throw e;
        }
    }

    private void call(RollBook open) throws SQLException {
        long now = System.nanoTime();
        open.sign(peers.ownStatePosition());
        Roll roll = open.read();
        if (System.nanoTime() - signedAtNanos > Roll.LATE.toNanos()) {
            presentSinceNanos = System.nanoTime();
        }
        signedAtNanos = now;
        List<Roll.Entry> absent = roll.toEvict(Duration.ofNanos(now - presentSinceNanos));
        for (Roll.Entry entry : absent) {
            open.evict(entry.run());
            if (!entry.evicted()) {
                LOG.infof(
                        "The server %s (%s) has %s. Its work is taken over.",
                        entry.name(),
                        entry.run(),
                        entry.connected() ? "stopped answering, and its connections are ended" : "gone");
            }
        }
        peers.called(absent.isEmpty() ? roll : open.read(), now);
    }

    /** Over a connection of its own, as the other is busy listening. */
    private void leave() {
        try (RollBook last = new RollBook(launch.run())) {
            last.leave();
        } catch (SQLException e) {
            LOG.debug("The other servers will notice by themselves that this one has gone", e);
        }
    }

    private interface Work {
        void on(RollBook open) throws SQLException;
    }

    private void withBook(Work work) {
        try {
            RollBook open = book;
            if (open == null) {
                open = new RollBook(launch.run());
                book = open;
                presentSinceNanos = System.nanoTime();
            }
            if (!stopped) {
                work.on(open);
            }
        } catch (SQLException e) {
            try (RollBook unused = book) {
                book = null;
            } catch (SQLException again) {
                e.addSuppressed(again);
            }
            throw new Sql.Failure(e);
        }
    }
}
