package dev.holdfast.server.boot;

import dev.holdfast.commands.ClusterCommand.FoundCluster;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.server.http.operation.IdempotencyKeys;
import dev.holdfast.server.log.Checkpoints;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.log.Sequencer;
import dev.holdfast.server.peers.ServerMonitor;
import dev.holdfast.server.runtime.auth.Credentials;
import dev.holdfast.server.runtime.backup.BackupPruner;
import dev.holdfast.server.runtime.backup.BackupScheduler;
import dev.holdfast.server.runtime.backup.ControlPlaneBackups;
import dev.holdfast.server.runtime.cluster.ClusterSagaRunner;
import dev.holdfast.server.runtime.cluster.OutageRecorder;
import dev.holdfast.server.runtime.command.CommandSender;
import dev.holdfast.server.runtime.kafka.FeedConnection;
import dev.holdfast.server.runtime.kafka.StateFeed;
import dev.holdfast.server.runtime.node.Liveness;
import dev.holdfast.server.runtime.planning.RepairScheduler;
import dev.holdfast.server.runtime.planning.ScrubScheduler;
import dev.holdfast.server.runtime.planning.SnapshotMaintenance;
import dev.holdfast.server.runtime.processor.ProcessorLags;
import dev.holdfast.server.runtime.processor.Processors;
import dev.holdfast.server.runtime.recovery.LastEventFile;
import dev.holdfast.server.runtime.recovery.Recovery;
import dev.holdfast.server.runtime.saga.Deadlines;
import dev.holdfast.server.runtime.saga.VolumeSagaRunner;
import dev.holdfast.server.runtime.token.RevokedTokens;
import dev.holdfast.server.settings.LaunchSettings;
import dev.holdfast.server.support.Ticker;
import dev.holdfast.server.views.ViewSubscriptions;
import dev.holdfast.server.views.trace.Traces;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jboss.logging.Logger;

/** Starts the control plane's moving parts in order, before the first request, and stops them in reverse. */
@Singleton
final class ControlPlane {
    private static final Logger LOG = Logger.getLogger(ControlPlane.class);
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Duration KAFKA_TICK = Duration.ofMillis(250);

    private final Deque<Runnable> stops = new ConcurrentLinkedDeque<>();

    void start(
            @Observes StartupEvent event,
            LaunchSettings launch,
            Ids ids,
            Credentials credentials,
            RevokedTokens revokedTokens,
            Sequencer sequencer,
            CommandSender commands,
            Processors processors,
            VolumeSagaRunner sagas,
            Deadlines deadlines,
            Liveness liveness,
            ViewSubscriptions subscriptions,
            RepairScheduler repairs,
            ClusterSagaRunner clusterSagas,
            SnapshotMaintenance snapshots,
            BackupPruner pruner,
            ScrubScheduler scrubs,
            BackupScheduler backups,
            ControlPlaneBackups ownBackups,
            IdempotencyKeys keys,
            StateFeed state,
            ProcessorLags lags,
            Recovery recovery,
            RecoveryState recoveryState,
            LastEventFile lastEvent,
            Traces traces,
            ServerMonitor monitor,
            OutageRecorder outages,
            Checkpoints checkpoints,
            FeedConnection feed) {
        credentials.setAdminToken(launch.serverId(), launch.adminToken());
        revokedTokens.revokeFromCopy();
        stops.push(monitor.start());
        stops.push(traces.start());
        recovery.startWhenPossible(() -> {
            stops.push(checkpoints.start());
            sequencer.catchUp();
            stops.push(processors.start());
            stops.push(sequencer.start()::stop);
            commands.send(new FoundCluster(ClusterId.next(ids), launch.firstSettings()), Origin.of(Actor.HOLDFAST));
            outages.tick();
            every(SECOND, "outages", outages::tick);
            revokedTokens.logRevokedAgain();
            every(KAFKA_TICK, "kafka-topics", feed::tick);
            sagas.retryParked();
            stops.push(deadlines.start());
            every(Liveness.TICK, "liveness", () -> {
                if (!recoveryState.isHeld()) {
                    liveness.tick();
                }
            });
            onReplan(subscriptions, "planner", repairs::plan);
            onReplan(subscriptions, "cluster-sagas", clusterSagas::watch);
            onReplan(subscriptions, "backups", backups::plan);
            every(SECOND, "control-plane-backups", ownBackups::startDue);
            every(SECOND, "snapshots", snapshots::run);
            every(SECOND, "backup-retention", pruner::run);
            every(ScrubScheduler.INTERVAL, "scrubs", scrubs::run);
            every(Duration.ofHours(1), "idempotency-keys", keys::forgetOld);
            every(KAFKA_TICK, "state-topic", state::tick);
            every(SECOND, "lags", lags::sample);
            every(SECOND, "last-event", lastEvent::save);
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

    /** When the views change, and once a second for what only time changes. */
    private void onReplan(ViewSubscriptions subscriptions, String name, Runnable task) {
        Ticker ticker = Ticker.every(SECOND, name, Ticker.resting(task));
        subscriptions.onReplan(ticker::wake);
        stops.push(ticker::stop);
    }
}
