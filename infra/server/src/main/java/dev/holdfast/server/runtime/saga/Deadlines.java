package dev.holdfast.server.runtime.saga;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import com.github.kagkarlsson.scheduler.task.FailureHandler;
import com.github.kagkarlsson.scheduler.task.helper.CustomTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.VolumeCommand.GiveUp;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.summary.Progress;
import dev.holdfast.commands.value.Size;
import dev.holdfast.server.runtime.command.CommandSender;
import dev.holdfast.server.runtime.node.Liveness;
import dev.holdfast.server.runtime.node.Measurements;
import dev.holdfast.server.settings.LaunchSettings;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.support.Ticker;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;

/**
 * Durable deadlines. Each is a stored {@link GiveUp}, written in the saga's transaction and sent straight to the volume,
 * so firing needs no saga's lock and nothing is stored under a class name.
 */
@Singleton
public final class Deadlines {
    /** The stored form. */
    record Due(GiveUp giveUp, Origin origin) {}

    private static final String TASK = "give-up";

    /** A mounted file system may have gigabytes to write before its detach, and a snapshot terabytes to hash. */
    private static final Set<Step> EXTENSIBLE =
            Set.of(Step.STOP_ATTACHMENT, Step.CHECK_SNAPSHOT, Step.RECHECK_SNAPSHOT);

    /** As long as an agent waits for a flush that has stalled. */
    private static final Duration EXTENSION = Duration.ofSeconds(20);

    private final Sql sql;
    private final Scheduler scheduler;
    private final Liveness liveness;
    private final Measurements measurements;
    private final Map<OperationId, Size> reached = new ConcurrentHashMap<>();

    Deadlines(
            DataSource database,
            Sql sql,
            CommandSender commands,
            LaunchSettings launch,
            Liveness liveness,
            Measurements measurements) {
        this.sql = sql;
        this.liveness = liveness;
        this.measurements = measurements;
        CustomTask<Due> task = Tasks.custom(TASK, Due.class)
                .onDeadExecutionRevive()
                .onFailure(new FailureHandler.ExponentialBackoffFailureHandler<>(Duration.ofSeconds(1)))
                .execute((instance, context) -> {
                    Due due = instance.getData();
                    if (advances(due.giveUp())) {
                        return (done, row) -> row.reschedule(done, Instant.now().plus(EXTENSION));
                    }
                    commands.send(due.giveUp(), due.origin());
                    return (done, row) -> row.remove();
                });
        scheduler = Scheduler.create(database, task)
                .tableName("deadlines")
                .schedulerName(new SchedulerName.Fixed(launch.instance().id()))
                .serializer(new JsonSerializer())
                .threads(2)
                .pollingInterval(Duration.ofSeconds(1))
                // No more than can run at once. One that waited in a queue would get no heartbeats and be taken for
                // dead, and would fire even after a pause.
                .pollUsingLockAndFetch(0.5, 1)
                .heartbeatInterval(Duration.ofSeconds(2))
                .shutdownMaxWait(Duration.ofSeconds(5))
                .build();
    }

    private boolean advances(GiveUp giveUp) {
        OperationId id = giveUp.operationId();
        return EXTENSIBLE.contains(giveUp.step())
                && measurements.copiesOf(id).values().stream()
                        .map(Progress::copiedBytes)
                        .reduce(Size::plus)
                        .filter(now -> !now.equals(reached.put(id, now)))
                        .isPresent();
    }

    /** Returns what stops it. Nothing fires while agents have had no chance to answer, as after a restart: their silence means nothing then. */
    public Runnable start() {
        scheduler.pause();
        scheduler.start();
        Ticker gate = Ticker.every(Liveness.TICK, "deadlines", () -> {
            if (liveness.hasListenedLongEnough()) {
                scheduler.resume();
            } else {
                scheduler.pause();
            }
        });
        return () -> {
            gate.stop();
            scheduler.stop();
        };
    }

    /** One that is due that long from now. */
    record Planned(Duration after, Due due) {}

    /** One statement does for a whole batch, so it writes db-scheduler's rows itself. Dropping one only spares it a firing that does nothing. */
    void change(List<Planned> planned, Set<OperationId> ended) {
        ended.forEach(reached::remove);
        List<Planned> kept = planned.stream()
                .filter(each -> !ended.contains(each.due().giveUp().operationId()))
                .toList();
        if (kept.isEmpty() && ended.isEmpty()) {
            return;
        }
        long now = System.currentTimeMillis();
        sql.update(
                """
                with dropped as (delete from deadlines where operation_id = %s and not picked)
                insert into deadlines (task_name, task_instance, operation_id, task_data, execution_time, picked, version)
                select ?, id, operation, data, 'epoch'::timestamptz + millis * interval '1 millisecond', false, 1
                from unnest(?::text[], ?::text[], ?::bytea[], ?::bigint[]) new (id, operation, data, millis)
                on conflict do nothing""".formatted(Sql.ANY_TEXT),
                ended.stream().map(OperationId::value).toArray(String[]::new),
                TASK,
                kept.stream()
                        .map(each -> String.valueOf(each.due().origin().causedBy()))
                        .toArray(String[]::new),
                kept.stream()
                        .map(each -> each.due().giveUp().operationId().value())
                        .toArray(String[]::new),
                kept.stream().map(each -> Json.write(each.due())).toArray(byte[][]::new),
                kept.stream().mapToLong(each -> now + each.after().toMillis()).toArray());
    }

    private static final class JsonSerializer implements Serializer {
        @Override
        public byte[] serialize(Object data) {
            return Json.write(data);
        }

        @Override
        public <T> T deserialize(Class<T> type, byte[] json) {
            return Json.read(json, type);
        }
    }
}
