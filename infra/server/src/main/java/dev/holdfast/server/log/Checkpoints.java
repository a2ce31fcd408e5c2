package dev.holdfast.server.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.aggregates.decision.Rules;
import dev.holdfast.commands.event.Event;
import dev.holdfast.host.file.Sha256;
import dev.holdfast.server.support.Secrets;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.support.Ticker;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/**
 * Folded states in the database, so that a long history is not replayed after each start. They are no stored format: one
 * counts only for the very code that made it, and only while the log has its last event.
 */
@Singleton
public final class Checkpoints {
    private static final Logger LOG = Logger.getLogger(Checkpoints.class);
    private static final Duration INTERVAL = Duration.ofSeconds(10);

    private final Sql sql;
    private final String code = digestOf(Event.class, Rules.class, Checkpoints.class);
    private final Map<List<String>, Runnable> due = new ConcurrentHashMap<>();

    Checkpoints(Sql sql) {
        this.sql = sql;
    }

    <S> Optional<StateCache.Folded<S>> load(String fold, String id, Class<S> type) {
        return sql.first(
                        "select " + EventRows.COLUMNS
                                + ", state from checkpoints join events on id = event_id where fold = ? and of_aggregate = ? and code = ?",
                        row -> Map.entry(EventRows.read(row), row.getBytes("state")),
                        fold,
                        id,
                        code)
                .flatMap(found -> CheckpointJson.read(found.getValue(), type)
                        .map(state -> StateCache.Folded.of(state, found.getKey().decode())));
    }

    /** Returns what stops it, and saves those that are due. */
    public Runnable start() {
        Ticker ticker = Ticker.every(INTERVAL, "checkpoints", this::saveAll);
        return () -> {
            ticker.stop();
            saveAll();
        };
    }

    /** Later, so that a busy aggregate is saved once for many events, and outside the caller's transaction. */
    <S> void saveSoon(String fold, String id, Class<S> type, Supplier<StateCache.Folded<S>> latest) {
        due.put(List.of(fold, id), () -> save(fold, id, latest.get(), type));
    }

    private void saveAll() {
        try {
            for (List<String> key : List.copyOf(due.keySet())) {
                Optional.ofNullable(due.remove(key)).ifPresent(Runnable::run);
            }
        } catch (Sql.Failure e) {
            LOG.debugf("The checkpoints have to wait: %s", e);
        }
    }

    /** One that does not read back the same is not kept. */
    private <S> void save(String fold, String id, StateCache.Folded<S> folded, Class<S> type) {
        byte[] state = CheckpointJson.write(folded.state());
        if (CheckpointJson.read(state, type).equals(Optional.of(folded.state()))) {
            sql.update(
                    "insert into checkpoints values (?, ?, ?, ?, ?) on conflict (fold, of_aggregate) do update set event_id = excluded.event_id, code = excluded.code, state = excluded.state",
                    fold,
                    id,
                    folded.eventId(),
                    code,
                    state);
        } else {
            LOG.warnf("The state of %s does not read back the same, so it has no checkpoint.", id);
        }
    }

    /** Where the classes are not in jars, each run counts as other code. */
    private static String digestOf(Class<?>... members) {
        MessageDigest digest = Sha256.digest();
        try {
            for (Class<?> member : members) {
                digest.update(Files.readAllBytes(Path.of(member.getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI())));
            }
        } catch (IOException | URISyntaxException | RuntimeException e) {
            digest.update(Secrets.create().getBytes(UTF_8));
        }
        return HexFormat.of().formatHex(digest.digest());
    }
}
