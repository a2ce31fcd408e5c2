package dev.holdfast.server.settings;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where Kafka is, and what the topics are to be like.
 *
 * @param replicationFactor absent for the broker's default
 * @param retentionDays 0 is for ever
 * @param client the TLS and SASL settings, which hold secrets
 */
public record KafkaSettings(
        String bootstrap,
        boolean embedded,
        int partitions,
        @Nullable Short replicationFactor,
        int retentionDays,
        Map<String, String> client) {
    @Override
    public String toString() {
        return "Kafka at " + bootstrap;
    }
}
