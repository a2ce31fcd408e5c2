package dev.holdfast.server.boot;

import dev.holdfast.projections.store.Views;
import dev.holdfast.server.agent.Liveness;
import dev.holdfast.server.kafka.KafkaFeed;
import dev.holdfast.server.recovery.Lineage;
import dev.holdfast.server.view.ViewReader;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;

/** Ready means that the views are current, the embedded broker is up, and the expected nodes have reported since this start. */
@org.eclipse.microprofile.health.Readiness
@Singleton
final class Readiness implements HealthCheck {
    private final Lineage lineage;
    private final Launch launch;
    private final Liveness liveness;
    private final ViewReader views;
    private final KafkaFeed feed;

    Readiness(Lineage lineage, Launch launch, Liveness liveness, ViewReader views, KafkaFeed feed) {
        this.lineage = lineage;
        this.launch = launch;
        this.liveness = liveness;
        this.views = views;
        this.feed = feed;
    }

    @Override
    public HealthCheckResponse call() {
        if (lineage.isHeld()) {
            // Agents and the operator have to reach it, to carry the recovery out.
            return HealthCheckResponse.named("holdfast")
                    .withData("recoveryPending", true)
                    .up()
                    .build();
        }
        int nodes = liveness.heardSinceStart();
        boolean kafka = feed.isReady();
        boolean current = viewsAreCurrent();
        return HealthCheckResponse.named("holdfast")
                .withData("views", current)
                .withData("kafka", kafka)
                .withData("nodesHeard", nodes)
                .status(current && kafka && nodes >= launch.expectNodes())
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
