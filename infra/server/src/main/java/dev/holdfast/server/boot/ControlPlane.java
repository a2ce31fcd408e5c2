package dev.holdfast.server.boot;

import dev.holdfast.commands.ClusterCommand.FoundCluster;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.server.http.operation.IdempotencyKeys;
import dev.holdfast.server.log.Checkpoints;
import dev.holdfast.server.log.Lineage;
import dev.holdfast.server.log.Sequencer;
import dev.holdfast.server.peers.RollCall;
import dev.holdfast.server.runtime.auth.Credentials;
import dev.holdfast.server.runtime.cluster.Conductor;
import dev.holdfast.server.runtime.command.Commands;
import dev.holdfast.server.runtime.kafka.FeedConnection;
import dev.holdfast.server.runtime.kafka.StateFeed;
import dev.holdfast.server.runtime.node.Liveness;
import dev.holdfast.server.runtime.planning.Chores;
import dev.holdfast.server.runtime.planning.Planning;
import dev.holdfast.server.runtime.processor.Lags;
import dev.holdfast.server.runtime.processor.Processors;
import dev.holdfast.server.runtime.recovery.Recovery;
import dev.holdfast.server.runtime.recovery.Witness;
import dev.holdfast.server.runtime.saga.Deadlines;
import dev.holdfast.server.runtime.saga.SagaRunner;
import dev.holdfast.server.settings.Launch;
import dev.holdfast.server.support.Ticker;
import dev.holdfast.server.views.trace.Traces;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Deque;
import org.jboss.logging.Logger;

/** Starts the control plane's moving parts in order, before the first request, and stops them in reverse. */
@Singleton
final class ControlPlane {
    private static final Logger LOG = Logger.getLogger(ControlPlane.class);
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Duration KAFKA_TICK = Duration.ofMillis(250);

    private final Deque<Runnable> stops = new java.util.concurrent.ConcurrentLinkedDeque<>();

    void start(
            @Observes StartupEvent event,
            Launch launch,
            Ids ids,
            Credentials credentials,
            Sequencer sequencer,
            Commands commands,
            Processors processors,
            SagaRunner sagas,
            Deadlines deadlines,
            Liveness liveness,
            Planning planning,
            Conductor conductor,
            Chores chores,
            IdempotencyKeys keys,
            StateFeed state,
            Lags lags,
            Recovery recovery,
            Lineage lineage,
            Witness witness,
            Traces traces,
            RollCall rollCall,
            Checkpoints checkpoints,
            FeedConnection feed) {
        credentials.setAdminToken(launch.serverId(), launch.adminToken());
        stops.push(rollCall.start());
        stops.push(traces.start());
        recovery.startWhenPossible(() -> {
            stops.push(checkpoints.start());
            sequencer.catchUp();
            stops.push(processors.start());
            stops.push(sequencer.start()::stop);
            commands.send(new FoundCluster(ClusterId.next(ids), launch.firstSettings()), Origin.of(Actor.HOLDFAST));
            every(KAFKA_TICK, "kafka-topics", feed::tick);
            sagas.retryParked();
            stops.push(deadlines.start());
            every(Liveness.TICK, "liveness", () -> {
                if (!lineage.isHeld()) {
                    liveness.tick();
                }
            });
            stops.push(planning.start()::stop);
            stops.push(conductor.start()::stop);
            every(SECOND, "snapshots", chores::run);
            every(Duration.ofHours(1), "idempotency-keys", keys::forgetOld);
            every(KAFKA_TICK, "state-topic", state::tick);
            every(SECOND, "lags", lags::sample);
            every(SECOND, "last-event", witness::save);
            LOG.info("The control plane is running.");
        });
        every(SECOND, "recovery-state", recovery::follow);
    }

    void stop(@Observes ShutdownEvent event) {
        stops.forEach(Runnable::run);
    }

    private void every(Duration interval, String name, Runnable task) {
        stops.push(Ticker.every(interval, name, task)::stop);
    }
}
