package dev.holdfast.server.runtime.kafka;

import dev.holdfast.server.settings.KafkaSettings;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.utils.Utils;

/** The topics as Holdfast creates them. */
final class Topics {
    static final String EVENTS = "holdfast.events";
    static final String STATE = "holdfast.state";

    private static final String DAY_MILLIS = Long.toString(Duration.ofDays(1).toMillis());
    private static final String WEEK_MILLIS = Long.toString(Duration.ofDays(7).toMillis());

    private Topics() {}

    /** As the producer chooses. */
    static int partitionOf(String key, int partitions) {
        return Utils.toPositive(Utils.murmur2(key.getBytes(StandardCharsets.UTF_8))) % partitions;
    }

    static NewTopic events(KafkaSettings settings) {
        return history(settings, EVENTS, settings.partitions(), settings.retentionDays());
    }

    /** Keeps events for ever if {@code days} is 0. */
    static NewTopic history(KafkaSettings settings, String name, int partitions, int days) {
        return new NewTopic(name, Optional.of(partitions), Optional.ofNullable(settings.replicationFactor()))
                .configs(Map.of(
                        "cleanup.policy", "delete",
                        "retention.bytes", "-1",
                        "retention.ms",
                                Long.toString(
                                        days == 0 ? -1 : Duration.ofDays(days).toMillis())));
    }

    /** One partition, so that a volume's tombstone comes before the next volume of its name. */
    static NewTopic state(KafkaSettings settings) {
        return new NewTopic(STATE, Optional.of(1), Optional.ofNullable(settings.replicationFactor()))
                .configs(Map.of(
                        "cleanup.policy", "compact", "segment.ms", DAY_MILLIS, "delete.retention.ms", WEEK_MILLIS));
    }
}
