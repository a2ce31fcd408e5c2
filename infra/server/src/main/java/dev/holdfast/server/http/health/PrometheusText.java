package dev.holdfast.server.http.health;

import java.time.Duration;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;

/** Prometheus's text format. Every name gets the prefix {@code holdfast_}. */
public final class PrometheusText {
    static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final StringBuilder text = new StringBuilder();

    /** A metric whose heading has been written. Its samples have to follow before the next begins. */
    final class Family {
        private final String name;

        private Family(String name) {
            this.name = name;
        }

        /** {@code labels} are names and values in turn. */
        void add(Number value, String... labels) {
            StringJoiner pairs = new StringJoiner(",", "{", "}").setEmptyValue("");
            for (int i = 0; i < labels.length; i += 2) {
                pairs.add(labels[i] + "=\""
                        + labels[i + 1]
                                .replace("\\", "\\\\")
                                .replace("\"", "\\\"")
                                .replace("\n", "\\n") + "\"");
            }
            text.append(name)
                    .append(pairs)
                    .append(' ')
                    .append(value.equals(Double.POSITIVE_INFINITY) ? "+Inf" : value)
                    .append('\n');
        }

        /** A sample for each entry, with its key as the label's value. */
        <T> void addAll(String label, Map<String, T> items, Function<T, Number> value) {
            items.forEach((key, item) -> add(value.apply(item), label, key));
        }

        void add(boolean holds, String... labels) {
            add(holds ? 1 : 0, labels);
        }
    }

    Family gauge(String name, String help) {
        return begin(name, help, "gauge");
    }

    Family counter(String name, String help) {
        return begin(name + "_total", help, "counter");
    }

    static double seconds(Duration time) {
        return Math.max(0, time.toMillis()) / 1000.0;
    }

    @Override
    public String toString() {
        return text.toString();
    }

    private Family begin(String name, String help, String type) {
        text.append("# HELP holdfast_%s %s\n# TYPE holdfast_%s %s\n".formatted(name, help, name, type));
        return new Family("holdfast_" + name);
    }
}
