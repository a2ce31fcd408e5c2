package dev.holdfast.server.http.health;

import dev.holdfast.server.peers.Peers;
import dev.holdfast.server.runtime.kafka.FeedConnection;
import dev.holdfast.server.runtime.processor.ProcessorLags;
import dev.holdfast.server.runtime.recovery.NodeLogCheck;
import dev.holdfast.server.support.Sql;
import io.smallrye.health.api.Wellness;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;

/**
 * Fails while a reader of the log has events to handle and handles none, or Kafka is in trouble. It is no part of
 * readiness or liveness, because neither a restart nor keeping agents away would mend an absent Kafka.
 */
@Wellness
@Singleton
record StallCheck(ProcessorLags lags, NodeLogCheck logCheck, Peers peers, FeedConnection kafka) implements HealthCheck {

    @Override
    public HealthCheckResponse call() {
        HealthCheckResponseBuilder answer =
                HealthCheckResponse.named("processors").up();
        if (!peers.isListed()) {
            answer.withData("roll", "missed").down();
        }
        if (logCheck.reason().isPresent()) {
            answer.withData("recovery", "pending").down();
        }
        kafka.troubles()
                .forEach((part, trouble) -> answer.withData(part, trouble).down());
        try {
            lags.sample().byProcessor().forEach((processor, lag) -> {
                answer.withData(processor, lag.stalled() ? "stalled at position " + lag.position() : "running");
                if (lag.stalled()) {
                    answer.down();
                }
            });
        } catch (Sql.Failure e) {
            answer.withData("database", "unavailable").down();
        }
        return answer.build();
    }
}
