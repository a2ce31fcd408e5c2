package dev.holdfast.server.runtime.kafka;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;

/**
 * The settings by which an existing topic keeps less than Holdfast's own would. Keeping more is left alone, so that
 * mending never deletes a record.
 *
 * @param inherited those that it has from the broker's defaults, as after a consumer made it, with their right values
 * @param chosen those that someone has set on it, and that are therefore not Holdfast's to change
 */
record TopicSettings(Map<String, String> inherited, List<String> chosen) {
    static TopicSettings compare(NewTopic wanted, Config actual) {
        Map<String, String> inherited = new TreeMap<>();
        List<String> chosen = new ArrayList<>();
        new TreeMap<>(wanted.configs()).forEach((name, value) -> {
            ConfigEntry entry = actual.get(name);
            if (entry == null || entry.value() == null || suffices(name, entry.value(), value)) {
                return;
            }
            if (entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG) {
                chosen.add(name + "=" + entry.value() + " instead of " + value);
            } else {
                inherited.put(name, value);
            }
        });
        return new TopicSettings(inherited, chosen);
    }

    private static boolean suffices(String name, String actual, String wanted) {
        return switch (name) {
            case "retention.ms", "retention.bytes", "delete.retention.ms" -> limit(actual) >= limit(wanted);
            case "cleanup.policy" -> actual.equals(wanted);
            default -> true;
        };
    }

    private static long limit(String value) {
        long limit = Long.parseLong(value);
        return limit < 0 ? Long.MAX_VALUE : limit;
    }
}
