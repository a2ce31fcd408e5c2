package dev.holdfast.server.saga;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.volume.VolumeCommand.GiveUp;
import dev.holdfast.server.agent.Liveness;
import dev.holdfast.server.axon.Commands;
import dev.holdfast.server.boot.Launch;
import dev.holdfast.server.support.Ticker;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import javax.sql.DataSource;

/**
 * Durable deadlines. Each is a stored {@link GiveUp}, written in the saga's transaction and sent straight to the volume,
 * so firing needs no saga's lock and nothing is stored under a class name.
 */
@Singleton
public final class Deadlines {
    /** The stored form. */
    record Due(GiveUp giveUp, Origin origin) {}

    private final OneTimeTask<Due> task;
    private final Scheduler scheduler;
    private final Liveness liveness;

    Deadlines(DataSource database, Commands commands, Launch launch, Liveness liveness) {
        this.liveness = liveness;
        task = Tasks.oneTime("give-up", Due.class)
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

    void schedule(Duration after, GiveUp giveUp, Origin origin) {
        scheduler.scheduleIfNotExists(
                task.instance(String.valueOf(origin.causedBy()), new Due(giveUp, origin)),
                Instant.now().plus(after));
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
