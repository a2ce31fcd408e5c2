package dev.holdfast.server.runtime.recovery;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.recovery.RecordPosition;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.settings.LaunchSettings;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import org.apache.commons.io.function.Uncheck;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A file in the server's data directory with the log's last event. It shows at the next start that the database was
 * lost or restored, before any cluster is founded or any node has called.
 */
@Singleton
public final class LastEventFile {
    private static final Logger LOG = Logger.getLogger(LastEventFile.class);

    /** The stored form. */
    record Seen(ClusterId clusterId, RecordPosition mark) {}

    private final Path file;
    private final boolean asked;
    private final RecoveryState recoveryState;
    private final EventLog log;
    private final Sql sql;
    private volatile @Nullable Seen seen;

    LastEventFile(LaunchSettings launch, RecoveryState recoveryState, EventLog log, Sql sql) {
        this.file = launch.dataDirectory().resolve("last-event.json");
        this.asked = launch.recover();
        this.recoveryState = recoveryState;
        this.log = log;
        this.sql = sql;
    }

    /** Holds the log if it is not what this server last saw. Another cluster's database is no business of this file. */
    public void check() {
        recoveryState.load();
        Optional<ClusterId> cluster = recoveryState.cluster();
        Seen last = read().filter(found -> cluster.isEmpty() || cluster.get().equals(found.clusterId()))
                // A recovery that another server carried out has settled whatever this one saw before it.
                .filter(found -> found.mark().generation() >= recoveryState.generation())
                .orElse(null);
        seen = last;
        if (last != null && cluster.isEmpty()) {
            recoveryState.hold(
                    "The database is empty, but this server ran the cluster " + last.clusterId() + ".",
                    last.mark().generation());
        } else if (last != null
                && !log.holds(last.mark().position(), last.mark().eventId())) {
            recoveryState.hold(
                    "The log lacks position " + last.mark().position() + " as this server last saw it.",
                    last.mark().generation());
        } else if (asked) {
            recoveryState.hold("The server was started with --recover.", recoveryState.generation());
        }
    }

    public Optional<ClusterId> cluster() {
        return recoveryState.cluster().or(() -> Optional.ofNullable(seen).map(Seen::clusterId));
    }

    /** It is not flushed. After a power cut it may be older or unreadable, which only leaves the noticing to the nodes. */
    public synchronized void save() {
        if (recoveryState.isHeld()) {
            return;
        }
        for (RecordPosition mark : sql.query(
                "select position, id from events where position is not null order by position desc limit 1",
                row -> new RecordPosition(recoveryState.generation(), row.getLong(1), new EventId(row.getString(2))))) {
            Seen now = new Seen(recoveryState.cluster().orElseThrow(), mark);
            if (!now.equals(seen)) {
                Uncheck.run(() -> Files.move(
                        Files.write(file.resolveSibling("last-event.new"), Json.write(now)),
                        file,
                        StandardCopyOption.ATOMIC_MOVE));
                seen = now;
            }
        }
    }

    private Optional<Seen> read() {
        try {
            return Files.exists(file) ? Optional.of(Json.read(Files.readAllBytes(file), Seen.class)) : Optional.empty();
        } catch (IOException | UncheckedIOException e) {
            LOG.warnf("%s cannot be read, and is written anew.", file);
            return Optional.empty();
        }
    }
}
