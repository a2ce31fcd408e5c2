package dev.holdfast.server.health;

import dev.holdfast.server.support.Sql;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import java.util.function.Function;
import java.util.stream.Collectors;

/** {@code /q/metrics}, in Prometheus's text format. The gauges are read from the database at each request. */
final class Metrics {
    private final Lags lags;

    Metrics(Lags lags) {
        this.lags = lags;
    }

    void register(@Observes Router router) {
        router.get("/q/metrics").blockingHandler(this::answer, false);
    }

    private void answer(RoutingContext context) {
        context.response().putHeader("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
        try {
            context.end(text(lags.sample()));
        } catch (Sql.Failure e) {
            context.response().setStatusCode(503).end("The database is unavailable.\n");
        }
    }

    private static String text(Lags.Sample sample) {
        return heading("log_position", "The position of the last event.")
                + "holdfast_log_position " + sample.head() + "\n"
                + gauge(
                        sample,
                        "processor_lag_events",
                        "Events that the processor has yet to handle.",
                        Lags.Lag::events)
                + gauge(
                        sample,
                        "processor_lag_seconds",
                        "The age of the oldest of those.",
                        lag -> lag.waiting().toMillis() / 1000.0)
                + gauge(
                        sample,
                        "processor_stalled",
                        "1 if it has had events to handle for " + Lags.STALL.toSeconds() + " s, and handled none.",
                        lag -> lag.stalled() ? 1 : 0);
    }

    private static String gauge(Lags.Sample sample, String name, String help, Function<Lags.Lag, Number> value) {
        return heading(name, help)
                + sample.lags().stream()
                        .map(lag -> "holdfast_" + name + "{processor=\"" + lag.processor() + "\"} " + value.apply(lag)
                                + "\n")
                        .collect(Collectors.joining());
    }

    private static String heading(String name, String help) {
        return "# HELP holdfast_" + name + " " + help + "\n# TYPE holdfast_" + name + " gauge\n";
    }
}
