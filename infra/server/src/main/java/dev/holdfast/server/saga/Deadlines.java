package dev.holdfast.server.saga;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.volume.VolumeCommand.GiveUp;
import dev.holdfast.server.agent.Liveness;
import dev.holdfast.server.axon.Commands;
import dev.holdfast.server.boot.Launch;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.support.Ticker;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Set;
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

    private final Sql sql;
    private final Scheduler scheduler;
    private final Liveness liveness;

    Deadlines(DataSource database, Sql sql, Commands commands, Launch launch, Liveness liveness) {
        this.sql = sql;
        this.liveness = liveness;
        OneTimeTask<Due> task = Tasks.oneTime(TASK, Due.class)
                .onFailure(new com.github.kagkarlsson.scheduler.task.FailureHandler.ExponentialBackoffFailureHandler<>(
                        Duration.ofSeconds(1)))
                .execute((instance, context) -> commands.send(
                        instance.getData().giveUp(), instance.getData().origin()));
        scheduler = Scheduler.create(database, task)
                .tableName("deadlines")
                .schedulerName(new com.github.kagkarlsson.scheduler.SchedulerName.Fixed(
                        launch.run().id()))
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
