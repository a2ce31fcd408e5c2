package dev.holdfast.server.http.health;

import dev.holdfast.server.http.overload.AdmissionControl;
import dev.holdfast.server.http.overload.RequestQueue;
import dev.holdfast.server.peers.Peers;
import dev.holdfast.server.runtime.backup.ControlPlaneBackups;
import dev.holdfast.server.runtime.processor.ProcessorLags;
import dev.holdfast.server.runtime.recovery.NodeLogCheck;
import dev.holdfast.server.support.Sql;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import java.util.Map;

/** {@code /q/metrics}. Most of it is read from the database at each request, and so is the same at every server. */
record Metrics(
        ProcessorLags lags,
        StorageMetrics storage,

        OperationMetrics operations,
        Peers peers,
        AdmissionControl admission,
        NodeLogCheck logCheck,
        ControlPlaneBackups ownBackups) {

    void register(@Observes Router router) {
        router.get("/q/metrics").blockingHandler(this::answer, false);
    }

    private void answer(RoutingContext context) {
        context.response().putHeader("Content-Type", PrometheusText.CONTENT_TYPE);
        try {
            PrometheusText out = new PrometheusText();
            ProcessorLags.Sample sample = lags.sample();
            processors(out, sample);
            storage.addTo(out);
            operations.addTo(out, sample.head());
            ownBackups(out);
            server(out);

            context.end(out.toString());
        } catch (RuntimeException e) {
            if (!Sql.isPassing(e)) {
                throw e;
            }
            context.response().setStatusCode(503).putHeader("Retry-After", "1").end("The database is unavailable.\n");
        }
    }

    private static void processors(PrometheusText out, ProcessorLags.Sample sample) {
        out.gauge("log_position", "The position of the last event.").add(sample.head());
        Map<String, ProcessorLags.Lag> lags = sample.byProcessor();
        out.gauge("processor_lag_events", "Events that the processor has yet to handle.")
                .addAll("processor", lags, ProcessorLags.Lag::events);
        out.gauge("processor_lag_seconds", "The age of the oldest of those.")
                .addAll("processor", lags, lag -> PrometheusText.seconds(lag.waiting()));
        out.gauge(
                        "processor_stalled",
                        "1 if it has had events to handle for " + ProcessorLags.STALL.toSeconds()
                                + " s, and handled none.")
                .addAll("processor", lags, lag -> lag.stalled() ? 1 : 0);
    }

    private void ownBackups(PrometheusText out) {
        out.gauge(
                        "control_plane_backup_age_seconds",
                        "The time since the target last had the whole log, or since it was added.")
                .addAll("target", ownBackups.ages(), PrometheusText::seconds);
        out.gauge("control_plane_backup_interval_seconds", "How often the log is to be copied, or 0 for never.")
                .add(ownBackups.interval().toSeconds());
    }

    private void server(PrometheusText out) {
        out.gauge("recovery_pending", "1 while the log or a node waits for a recovery.")
                .add(logCheck.reason().isPresent());
        out.gauge("servers", "The servers that are running on the database.")
                .add(peers.instances().size());
        out.gauge("server_leads", "1 at the server that plans repairs and judges nodes.")
                .add(peers.leads());
        Map<String, RequestQueue.Load> loads = admission.loads();
        out.gauge("requests_open", "Requests that this server has yet to answer, long polls included.")
                .addAll("lane", loads, RequestQueue.Load::open);
        out.gauge("requests_queued", "Those of them that wait for their turn.")
                .addAll("lane", loads, RequestQueue.Load::queued);
        out.counter("requests_overloaded", "Requests that this server has answered with 429.")
                .addAll("lane", loads, RequestQueue.Load::refused);
    }
}
