package dev.holdfast.server.peers;

import dev.holdfast.server.settings.LaunchSettings;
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
 * listens for the {@link Notifier}.
 *
 * <p>Evicting a healthy server by mistake costs only time: its transactions are rolled back, and it signs again.
 */
@Singleton
public final class ServerMonitor {
    private static final Logger LOG = Logger.getLogger(ServerMonitor.class);
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final Duration PAUSE = Duration.ofMillis(1);

    private final LaunchSettings launch;
    private final Peers peers;
    private final Notifier notifier;
    private @Nullable ServerTable table;
    private long signedAtNanos;
    private long presentSinceNanos;
    private volatile boolean stopped;

    ServerMonitor(LaunchSettings launch, Peers peers, Notifier notifier) {
        this.launch = launch;
        this.peers = peers;
        this.notifier = notifier;
    }

    /** Returns after the first check, with what takes this server off the list. */
    public Runnable start() {
        withTable(this::check);
        Ticker ticker = Ticker.every(PAUSE, "server-monitor", this::tick);
        Ticker sender = notifier.start();
        return () -> {
            stopped = true;
            ticker.stop();
            sender.stop();
            leave();
        };
    }

    private void tick() {
        try {
            withTable(open -> {
                Duration due = INTERVAL.minusNanos(System.nanoTime() - signedAtNanos);
                if (due.isNegative()) {
                    check(open);
                } else {
                    open.listen(due).forEach(notifier::heard);
                }
            });
        } catch (Sql.Failure e) {
            LockSupport.parkNanos(INTERVAL.toNanos() / 2);
            throw e;
        }
    }

    private void check(ServerTable open) throws SQLException {
        long now = System.nanoTime();
        open.sign(peers.ownStatePosition());
        ServerList servers = open.read();
        if (System.nanoTime() - signedAtNanos > ServerList.LATE.toNanos()) {
            presentSinceNanos = System.nanoTime();
        }
        signedAtNanos = now;
        List<ServerList.Entry> absent = servers.toEvict(Duration.ofNanos(now - presentSinceNanos));
        for (ServerList.Entry entry : absent) {
            open.evict(entry.instance());
            if (!entry.evicted()) {
                LOG.infof(
                        "The server %s (%s) has %s. Its work is taken over.",
                        entry.name(),
                        entry.instance(),
                        entry.connected() ? "stopped answering, and its connections are ended" : "gone");
            }
        }
        peers.update(absent.isEmpty() ? servers : open.read(), now);
    }

    /** Over a connection of its own, as the other is busy listening. */
    private void leave() {
        try (ServerTable last = new ServerTable(launch.instance())) {
            last.leave();
        } catch (SQLException e) {
            LOG.debug("The other servers will notice by themselves that this one has gone", e);
        }
    }

    private interface Action {
        void on(ServerTable open) throws SQLException;
    }

    private void withTable(Action action) {
        try {
            ServerTable open = table;
            if (open == null) {
                open = new ServerTable(launch.instance());
                table = open;
                presentSinceNanos = System.nanoTime();
            }
            if (!stopped) {
                action.on(open);
            }
        } catch (SQLException e) {
            try (ServerTable unused = table) {
                table = null;
            } catch (SQLException again) {
                e.addSuppressed(again);
            }
            throw new Sql.Failure(e);
        }
    }
}
