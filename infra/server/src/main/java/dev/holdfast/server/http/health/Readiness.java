package dev.holdfast.server.http.health;

import dev.holdfast.projections.store.Views;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.runtime.broker.EmbeddedKafka;
import dev.holdfast.server.runtime.kafka.FeedConnection;
import dev.holdfast.server.runtime.node.Liveness;
import dev.holdfast.server.settings.LaunchSettings;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Optional;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;

/**
 * Ready means that the views are current, and the expected nodes have reported since this start. It gives the embedded broker a
 * moment to come up, for consumers that start next, but a broker in trouble must not keep agents and users away.
 */
@org.eclipse.microprofile.health.Readiness
@Singleton
final class Readiness implements HealthCheck {
    private static final Duration KAFKA_PATIENCE = Duration.ofSeconds(30);

    private final RecoveryState recoveryState;
    private final LaunchSettings launch;
    private final Liveness liveness;
    private final ViewReader views;
    private final FeedConnection feed;
    private final Optional<EmbeddedKafka> broker;
    private volatile boolean kafkaSettled;

    Readiness(
            RecoveryState recoveryState,
            LaunchSettings launch,
            Liveness liveness,
            ViewReader views,
            FeedConnection feed,
            Optional<EmbeddedKafka> broker) {
        this.broker = broker;
        this.recoveryState = recoveryState;
        this.launch = launch;
        this.liveness = liveness;
        this.views = views;
        this.feed = feed;
    }

    @Override
    public HealthCheckResponse call() {
        if (recoveryState.isHeld()) {
            // Agents and the operator have to reach it, to carry the recovery out.
            return HealthCheckResponse.named("holdfast")
                    .withData("recoveryPending", true)
                    .up()
                    .build();
        }
        int nodes = liveness.heardSinceStart();
        boolean kafka = broker.isEmpty() || feed.isOpen();
        if (kafka
                || broker.filter(EmbeddedKafka::failedToStart).isPresent()
                || ManagementFactory.getRuntimeMXBean().getUptime() > KAFKA_PATIENCE.toMillis()) {
            kafkaSettled = true;
        }
        boolean current = viewsAreCurrent();
        return HealthCheckResponse.named("holdfast")
                .withData("views", current)
                .withData("kafka", kafka)
                .withData("nodesHeard", nodes)
                .status(current && kafkaSettled && nodes >= launch.expectNodes())
                .build();
    }

    private boolean viewsAreCurrent() {
        try {
            return views.read(Views::cluster).isPresent();
        } catch (RuntimeException e) {
            return false;
        }
    }
}
