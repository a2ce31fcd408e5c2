package dev.holdfast.server.http.health;

import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.scrub.ScrubResult;
import dev.holdfast.commands.summary.IoCounters;
import dev.holdfast.commands.value.Size;
import dev.holdfast.projections.store.Views;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.schedule.BackupAge;
import dev.holdfast.sagas.schedule.Timetable;
import dev.holdfast.server.runtime.backup.BackupCatalog;
import dev.holdfast.server.runtime.io.IoStatistics;
import dev.holdfast.server.runtime.io.UsedSpace;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.jboss.resteasy.reactive.RestResponse;

/** The metrics that name a volume, and so take a token: a few samples for each, and eight more while it is attached. */
@Path("/v1/metrics")
public final class MetricsResource {
    private static final String VOLUME = "volume";
    private static final String TYPE = "type";
    private static final String TARGET = "target";

    private final ViewReader views;
    private final UsedSpace usedSpace;
    private final IoStatistics io;
    private final BackupCatalog catalog;

    MetricsResource(ViewReader views, UsedSpace usedSpace, IoStatistics io, BackupCatalog catalog) {
        this.views = views;
        this.usedSpace = usedSpace;
        this.io = io;
        this.catalog = catalog;
    }

    @GET
    @Produces(MediaType.TEXT_PLAIN)
    @Operation(summary = "Read each volume's metrics")
    @APIResponse(
            responseCode = "200",
            description = "In Prometheus's text format.",
            content = @Content(mediaType = "text/plain", schema = @Schema(implementation = String.class)))
    public RestResponse<PrometheusText> getMetrics() {
        PrometheusText out = new PrometheusText();
        List<VolumeView> volumes = views.peek(Views::volumes);
        out.gauge("volume_size_bytes", "The volume's size.")
                .addAll(
                        VOLUME,
                        byName(volumes, volume -> Optional.of(volume.spec().size())),
                        Size::bytes);
        out.gauge("volume_used_bytes", "What its largest in-sync replica takes on the disk.")
                .addAll(VOLUME, byName(volumes, usedSpace::of), Size::bytes);
        out.gauge("volume_limit_iops", "Its limit on reads and writes a second, if it has one.")
                .addAll(
                        VOLUME,
                        byName(
                                volumes,
                                volume -> Optional.ofNullable(
                                        volume.spec().limits().iops())),
                        iops -> iops);
        out.gauge("volume_limit_bytes_per_second", "Its limit on bytes a second, if it has one.")
                .addAll(
                        VOLUME,
                        byName(
                                volumes,
                                volume -> Optional.ofNullable(
                                        volume.spec().limits().bytesPerSecond())),
                        Size::bytes);
        Map<String, ScrubResult> scrubs =
                byName(volumes, volume -> Optional.ofNullable(volume.scrubs().last()));
        out.gauge("volume_scrub_timestamp_seconds", "When its last scrub got to the end.")
                .addAll(VOLUME, scrubs, scrub -> scrub.finishedAt().getEpochSecond());
        out.gauge("volume_scrub_mended_bytes", "What that scrub mended.")
                .addAll(VOLUME, scrubs, scrub -> scrub.mendedBytes().bytes());
        out.gauge("volume_scrub_disputed_bytes", "What that scrub left in dispute.")
                .addAll(VOLUME, scrubs, scrub -> scrub.disputedBytes().bytes());
        backups(out, volumes);
        counters(out, byName(volumes, io::countersOf));
        return RestResponse.ResponseBuilder.ok(out, PrometheusText.CONTENT_TYPE).build();
    }

    private void backups(PrometheusText out, List<VolumeView> volumes) {
        Set<BackupId> damaged = catalog.damaged(views.peek(Views::targets));
        Timetable timetable = new Timetable(Instant.now());
        List<BackupAge> all = volumes.stream()
                .flatMap(volume -> BackupAge.of(volume, timetable, damaged).stream())
                .toList();
        PrometheusText.Family ages = out.gauge(
                "volume_backup_age_seconds", "The age of its last good backup on the target. Without one, it is +Inf.");
        all.forEach(each -> ages.add(
                each.takenAt() == null
                        ? Double.POSITIVE_INFINITY
                        : PrometheusText.seconds(Duration.between(each.takenAt(), timetable.now())),
                VOLUME,
                each.volume().value(),
                TARGET,
                each.target().value()));
        PrometheusText.Family overdue =
                out.gauge("volume_backup_overdue", "1 if a schedule should clearly have taken a later one.");
        all.forEach(each -> overdue.add(
                each.overdue(),
                VOLUME,
                each.volume().value(),
                TARGET,
                each.target().value()));
    }

    private static void counters(PrometheusText out, Map<String, IoCounters> attached) {
        PrometheusText.Family requests = out.counter("volume_requests", "Its client's finished requests.");
        attached.forEach((name, done) -> {
            requests.add(done.reads(), VOLUME, name, TYPE, "read");
            requests.add(done.writes(), VOLUME, name, TYPE, "write");
            requests.add(done.flushes(), VOLUME, name, TYPE, "flush");
        });
        PrometheusText.Family seconds = out.counter("volume_request_seconds", "The time that those took, summed.");
        attached.forEach((name, done) -> {
            seconds.add((double) done.readNanos() / 1e9, VOLUME, name, TYPE, "read");
            seconds.add((double) done.writeNanos() / 1e9, VOLUME, name, TYPE, "write");
            seconds.add((double) done.flushNanos() / 1e9, VOLUME, name, TYPE, "flush");
        });
        PrometheusText.Family bytes = out.counter("volume_io_bytes", "The bytes that those carried.");
        attached.forEach((name, done) -> {
            bytes.add(done.readBytes(), VOLUME, name, TYPE, "read");
            bytes.add(done.writtenBytes(), VOLUME, name, TYPE, "write");
        });
    }

    private static <T> Map<String, T> byName(List<VolumeView> volumes, Function<VolumeView, Optional<T>> value) {
        Map<String, T> values = new LinkedHashMap<>();
        volumes.forEach(volume ->
                value.apply(volume).ifPresent(found -> values.put(volume.name().value(), found)));
        return values;
    }
}
