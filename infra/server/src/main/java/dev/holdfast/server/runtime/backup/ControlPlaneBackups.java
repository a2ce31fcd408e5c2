package dev.holdfast.server.runtime.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.http.ControlPlaneBackupInfo;
import dev.holdfast.api.json.Json;
import dev.holdfast.backup.Target;
import dev.holdfast.backup.controlplane.LogWriter;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.log.Sequencer;
import dev.holdfast.server.peers.Peers;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.logging.Logger;

/** Copies the log to each backup target. How that went is in a table, since an event about it would never let the log rest. */
@Singleton
public final class ControlPlaneBackups {
    private static final Logger LOG = Logger.getLogger(ControlPlaneBackups.class);
    private static final Duration RETRY = Duration.ofMinutes(1);
    private static final Duration READ_BACK = Duration.ofDays(1);
    private static final Duration READ_BACK_AFTER_FAILURE = Duration.ofHours(1);

    /** {@code setAt} is the target's at the attempt, so that new credentials are tried at once. */
    private record Attempt(Instant setAt, Instant at, ControlPlaneBackupInfo result) {}

    private final ViewReader views;
    private final EventLog log;
    private final Sequencer sequencer;
    private final RecoveryState recoveryState;
    private final TargetSecretStore secrets;
    private final Peers peers;
    private final Sql sql;
    private final Set<TargetName> running = ConcurrentHashMap.newKeySet();
    private final Map<TargetName, Deadline> nextReadBack = new ConcurrentHashMap<>();

    ControlPlaneBackups(
            ViewReader views,
            EventLog log,
            Sequencer sequencer,
            RecoveryState recoveryState,
            TargetSecretStore secrets,
            Peers peers,
            Sql sql) {
        this.views = views;
        this.log = log;
        this.sequencer = sequencer;
        this.recoveryState = recoveryState;
        this.secrets = secrets;
        this.peers = peers;
        this.sql = sql;
    }

    /** Each target has a thread of its own, so one that hangs holds up no other. */
    public void startDue() {
        List<TargetView> targets = peers.leads() && !recoveryState.isHeld() ? views.peek(Views::targets) : List.of();
        for (TargetView target : targets) {
            if (running.add(target.name())) {
                TargetCalls.inBackground(() -> {
                    try {
                        attemptIfDue(target);
                    } catch (RuntimeException e) {
                        LOG.debugf(e, "The backup of the control plane to %s has to wait", target.name());
                    } finally {
                        running.remove(target.name());
                    }
                });
            }
        }
    }

    public ControlPlaneBackupInfo of(TargetView target) {
        return last(target).map(Attempt::result).orElse(ControlPlaneBackupInfo.NONE);
    }

    /** By each target's name. One that has no copy yet counts from when it was added. */
    public Map<String, Duration> ages() {
        Map<String, Duration> ages = new TreeMap<>();
        for (TargetView target : views.peek(Views::targets)) {
            Instant since = Objects.requireNonNullElse(of(target).backedUpAt(), target.addedAt());
            ages.put(target.name().value(), Duration.between(since, Instant.now()));
        }
        return ages;
    }

    /** Zero if they are turned off. */
    public Duration interval() {
        return Duration.ofSeconds(views.peek(Views::cluster)
                .map(cluster -> cluster.settings().controlPlaneBackupSeconds())
                .orElse(0));
    }

    private void attemptIfDue(TargetView target) {
        Duration interval = interval();
        Optional<Attempt> last = last(target);
        if (interval.isZero()
                || last.filter(attempt -> rests(attempt, target, interval)).isPresent()) {
            return;
        }
        ControlPlaneBackupInfo before = last.map(Attempt::result).orElse(ControlPlaneBackupInfo.NONE);
        Instant now = Instant.now();
        ControlPlaneBackupInfo result;
        try {
            result = new ControlPlaneBackupInfo(now, copy(target), null);
        } catch (IOException | RuntimeException e) {
            String trouble = Objects.requireNonNullElse(e.getMessage(), e.toString());
            if (before.trouble() == null) {
                LOG.warnf("The control plane was not backed up to %s. %s", target.name(), trouble);
            }
            result = new ControlPlaneBackupInfo(before.backedUpAt(), before.position(), trouble);
        }
        sql.update(
                "insert into control_plane_backups values (?, ?, ?) on conflict (name) do update set store_id = excluded.store_id, document = excluded.document",
                target.name(),
                target.setting().storeId(),
                Json.text(new Attempt(target.setAt(), now, result)));
    }

    private static boolean rests(Attempt last, TargetView target, Duration interval) {
        Duration rest = last.result().trouble() == null ? interval : Collections.min(List.of(interval, RETRY));
        // A time that lies far ahead was written by a wrong clock.
        return last.setAt().equals(target.setAt())
                && Duration.between(last.at(), Instant.now()).abs().compareTo(rest) < 0;
    }

    /** Returns the position that the copy has reached. */
    private long copy(TargetView target) throws IOException {
        ClusterId cluster = recoveryState.cluster().orElseThrow();
        // In this order, a head never claims a generation whose recovery it lacks.
        int generation = recoveryState.generation();
        long end = sequencer.catchUp();
        Deadline due = nextReadBack.get(target.name());
        boolean readBack = due == null || due.passed();
        if (readBack) {
            // Trouble that lasts must not have everything fetched once a minute.
            nextReadBack.put(target.name(), Deadline.in(READ_BACK_AFTER_FAILURE));
        }
        try (Target open = Target.open(target.setting().address(), secrets.of(target))) {
            new LogWriter(open, cluster, log::after).store(end, generation, readBack);
        }
        if (readBack) {
            nextReadBack.put(target.name(), Deadline.in(READ_BACK));
        }
        return end;
    }

    private Optional<Attempt> last(TargetView target) {
        return sql.first(
                "select document from control_plane_backups where name = ? and store_id = ?",
                row -> Json.read(row.getString(1).getBytes(UTF_8), Attempt.class),
                target.name(),
                target.setting().storeId());
    }
}
