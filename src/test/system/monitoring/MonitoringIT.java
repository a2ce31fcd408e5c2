package system.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.volume.Limits;
import dev.holdfast.server.http.overload.AdmissionControl;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Ledger;
import system.harness.LongRun;
import system.harness.PlainHttp;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.Server;
import system.harness.SharedCluster;
import system.harness.Together;
import system.harness.Volume;

/** What an operator's Prometheus, collector and log store get to see. */
final class MonitoringIT {
    private static final Path CHECKOUT =
            Path.of(System.getProperty("holdfast.root")).toAbsolutePath();
    private static final Path RULES = CHECKOUT.resolve("infra/monitoring/alerts.yaml");
    private static final Size SIZE = Size.mebibytes(64);

    @AutoClose
    private static final Receiver RECEIVER = new Receiver();

    @RegisterExtension
    static final SharedCluster SHARED = new SharedCluster(Cluster.ofNodes(2)
            .serverFlags("--log-format", "JSON", "--otlp-endpoint", RECEIVER.url() + "/")
            .agentFlags(node -> List.of("--log-format", "json")));

    private final Cluster cluster = SHARED.get();

    @Test
    void aRebuildThatIsCompensatedShowsInMetricsTracesAndLogs() {
        cluster.set("rebuildMiBPerSecond", 1);
        Volume volume = cluster.createVolume("data", SIZE, 1);
        Ledger.filled(volume.attach(volume.holders().get(0)), SIZE);
        volume.setReplicaCount(2);
        OperationInfo rebuild = volume.awaitMidCopy();

        Map<String, Double> during = metrics();
        assertThat(during)
                .containsEntry("holdfast_volumes{health=\"degraded\"}", 1.0)
                .containsEntry("holdfast_volumes{health=\"healthy\"}", 0.0)
                .containsEntry("holdfast_volumes_in_state{state=\"attached\"}", 1.0)
                .containsEntry("holdfast_operations_running{kind=\"rebuild\"}", 1.0)
                .containsEntry("holdfast_saga_age_seconds{kind=\"attach\"}", 0.0)
                .containsEntry("holdfast_node_reserved_bytes{node=\"node-1\"}", (double) SIZE.bytes())
                .containsEntry("holdfast_node_capacity_bytes{node=\"node-2\"}", (double)
                        Size.gibibytes(20).bytes())
                .containsEntry("holdfast_quorum_expected_votes", 2.0)
                .containsEntry("holdfast_quorum_margin", (double)
                        cluster.api().cluster().status().failuresTolerated())
                .containsEntry("holdfast_ring_drift", 0.0)
                .containsEntry("holdfast_servers", 1.0);
        assertThat(during.get("holdfast_saga_age_seconds{kind=\"rebuild\"}")).isPositive();
        assertThat(during.get("holdfast_rebuild_remaining_bytes")).isStrictlyBetween(0.0, (double) SIZE.bytes());

        volume.detach();
        OperationInfo ended = cluster.awaitEnd(rebuild);
        String compensated = "holdfast_operations_ended_total{kind=\"rebuild\",state=\"compensated\"}";
        assertThat(List.of(during.get(compensated), metrics().get(compensated))).containsExactly(0.0, 1.0);

        List<Span> trace = RECEIVER.awaitTrace(rebuild.id());
        Span root = trace.get(trace.size() - 1);
        assertThat(root.getName()).isEqualTo("rebuild");
        assertThat(root.getStatus().getCode()).isEqualTo(Status.StatusCode.STATUS_CODE_ERROR);
        assertThat(root.getStatus().getMessage()).isEqualTo(ended.reason().detail());
        assertThat(root.getEndTimeUnixNano() / 1_000_000)
                .isEqualTo(ended.endedAt().toEpochMilli());
        List<Span> steps = below(root, trace);
        assertThat(steps)
                .extracting(Span::getName)
                .containsExactlyElementsOf(ended.steps().stream()
                        .map(step -> TypeNames.spell(step.name()))
                        .toList());
        assertThat(steps.stream().flatMap(step -> below(step, trace).stream()))
                .allMatch(order -> Receiver.attribute(order, "holdfast.node").startsWith("node-"))
                .extracting(Span::getName)
                .contains("create-replica", "delete-replica");

        assertThat(logOf("server", rebuild.id()))
                .hasSize(2)
                .allMatch(line -> line.at("/mdc/traceId")
                        .asText()
                        .equals(HexFormat.of().formatHex(root.getTraceId().toByteArray())))
                .last()
                .matches(line -> line.path("message").asText().contains("compensated"));
        assertThat(logOf(volume.bystander().name().value(), rebuild.id()))
                .anyMatch(line -> line.path("message").asText().startsWith("CreateReplica"));
        volume.setReplicaCount(1);
    }

    @Test
    void eachVolumesIoIsCountedApartAndItsUsedSpaceFollowsItsData() {
        Volume busy = cluster.createVolume("busy", SIZE, 2);
        Volume quiet = cluster.createVolume("quiet", SIZE, 1);
        String busyUri = busy.attach(cluster.node(1));
        String quietUri = quiet.attach(cluster.node(1));

        Program writes = cluster.sandbox()
                .start(List.of(
                        "qemu-img", "bench", "-f", "raw", "-w", "-c", "512", "-s", "64k", "--pattern", "7", busyUri));
        cluster.sandbox().run("qemu-img", "bench", "-f", "raw", "-c", "300", "-s", "4k", quietUri);
        writes.succeed();

        Map<String, Double> counted = Await.until(
                "the counters",
                this::metrics,
                now -> now.getOrDefault(sample("requests_total", busy, "write"), 0.0) >= 512
                        && now.getOrDefault(sample("requests_total", quiet, "read"), 0.0) >= 300);
        assertThat(counted)
                .containsEntry(sample("requests_total", busy, "write"), 512.0)
                .containsEntry(sample("io_bytes_total", busy, "write"), 512.0 * 65_536)
                .containsEntry(sample("requests_total", busy, "read"), 0.0)
                .containsEntry(sample("requests_total", quiet, "read"), 300.0)
                .containsEntry(sample("io_bytes_total", quiet, "read"), 300.0 * 4096)
                .containsEntry(sample("requests_total", quiet, "write"), 0.0);
        assertThat(counted.get(sample("request_seconds_total", busy, "write"))).isPositive();
        assertThat(cluster.server().http().get("/q/metrics").body())
                .contains("holdfast_volumes{")
                .doesNotContain("busy");
        assertThat(new PlainHttp(cluster.server().url(), Map.of())
                        .get("/v1/metrics")
                        .status())
                .isEqualTo(401);

        Size written = Size.mebibytes(32);
        assertThat(busy.await(
                                "to use what was written",
                                now -> now.usedBytes() != null
                                        && now.usedBytes().exceeds(written))
                        .usedBytes()
                        .bytes())
                .as("one replica's space")
                .isLessThan(2 * written.bytes());
        cluster.sandbox().run("qemu-io", "-f", "raw", "-d", "unmap", "-c", "discard 0 32M", busyUri);
        busy.detach();
        assertThat(busy.await("to give its space back", now -> Size.mebibytes(8).exceeds(now.usedBytes()))
                        .io())
                .isNull();
        assertThat(metrics())
                .containsKey("holdfast_volume_used_bytes{volume=\"busy\"}")
                .doesNotContainKey(sample("requests_total", busy, "write"));
    }

    @Test
    void aLimitHoldsOneVolumeDownUntilItIsLifted() {
        int iops = 20;
        Volume held = cluster.createVolume("held", SIZE, 1);
        Volume free = cluster.createVolume("free", SIZE, 1);
        held.limit(new Limits((long) iops, null));
        String heldUri = held.attach(cluster.node(1));
        String freeUri = free.attach(cluster.node(1));
        Program reader = cluster.sandbox()
                .start(List.of("qemu-img", "bench", "-f", "raw", "-c", "1000000000", "-d", "4", "-s", "4k", heldUri));
        held.await(
                "to slow down",
                now -> now.io() != null && now.io().readIops() > 0 && now.io().readIops() <= 2L * iops);

        // The next count may be on its way already, so only the one after it was read after this moment.
        long began = System.nanoTime();
        double first = awaitReads(held, awaitReads(held, awaitReads(held, 0)));
        // At the limit, this many reads would outlast the test's patience.
        int many = 5000;
        cluster.sandbox().run("qemu-img", "bench", "-f", "raw", "-c", many, "-s", "4k", freeUri);
        JsonNode top =
                Json.read(cluster.cli("top", "--sort", "name", "-o", "json").succeed(), JsonNode.class);
        double last = awaitReads(held, first);
        double seconds = (System.nanoTime() - began) / 1e9;

        assertThat(last - first).isLessThanOrEqualTo(iops * seconds);
        assertThat(top.get("items").findValuesAsText("name")).containsExactly("free", "held");
        assertThat(top.at("/items/1/limits/iops").asInt()).isEqualTo(iops);
        assertThat(top.at("/items/1/io/readIops").isNumber()).isTrue();
        cluster.cli("volume", "update", "held", "--limit-iops", 0).succeed();
        awaitReads(held, last + many);
        reader.kill();
    }

    @Test
    void everyOneOfManyScrapesAtOnceIsAnsweredWhole() {
        PlainHttp http = cluster.server().http();
        List<List<PlainHttp.Answer>> answers = Together.run(
                6,
                caller -> IntStream.range(0, 200)
                        .mapToObj(unused -> http.get("/v1/metrics"))
                        .toList());

        assertThat(answers.stream().flatMap(List::stream)).allSatisfy(answer -> {
            assertThat(answer.status()).isEqualTo(200);
            assertThat(answer.header("Content-Type")).startsWith("text/plain").contains("version=0.0.4");
            assertThat(answer.body()).contains("# TYPE holdfast_volume_io_bytes");
        });
    }

    private double awaitReads(Volume volume, double moreThan) {
        return Await.until(
                "more than " + moreThan + " reads",
                () -> metrics().getOrDefault(sample("requests_total", volume, "read"), 0.0),
                reads -> reads > moreThan);
    }

    private static String sample(String metric, Volume volume, String type) {
        return "holdfast_volume_%s{volume=\"%s\",type=\"%s\"}".formatted(metric, volume.name(), type);
    }

    @Test
    void promtoolAcceptsTheMetricsAndTheRulesWhichUseOnlyMetricsThatExist() throws IOException {
        String text = scrape();
        Path scraped = Files.writeString(cluster.sandbox().root().resolve("metrics.txt"), text);
        cluster.sandbox().run("sh", "-c", "promtool check metrics <\"$0\"", scraped);
        cluster.sandbox().run("promtool", "check", "rules", RULES);
        cluster.sandbox().run("promtool", "test", "rules", RULES.resolveSibling("alerts.test.yaml"));

        Set<String> served = found("holdfast_\\w+", text);
        Set<String> alerts = found("Holdfast[A-Z]\\w+", Files.readString(RULES));
        String manual = Files.readString(CHECKOUT.resolve("docs/reference/monitoring.md"));
        assertThat(served)
                .containsAll(found("holdfast_\\w+", Files.readString(RULES)))
                .isEqualTo(found("holdfast_\\w+", manual));
        assertThat(alerts)
                .isEqualTo(found("Holdfast[A-Z]\\w+", Files.readString(RULES.resolveSibling("alerts.test.yaml"))))
                .isEqualTo(found("Holdfast[A-Z]\\w+", manual));
    }

    @Test
    void longPollsAreCountedAsOpenAndKeepNobodyWaiting() throws IOException, SQLException {
        int count = 60;
        List<Socket> polls = new ArrayList<>();
        try (Connection unused = cluster.server().database().holdSagas()) {
            OperationId held = cluster.volume("held").beginCreate(SIZE, 1).id();
            for (int i = 0; i < count; i++) {
                polls.add(send("GET /v1/operations/" + held + "?wait=10m", ""));
            }
            Await.until(
                    "every poll to have had its turn",
                    this::metrics,
                    now -> now.get("holdfast_requests_open{lane=\"users\"}") == count
                            && now.get("holdfast_requests_queued{lane=\"users\"}") == 0);
            assertThat(cluster.api().nodes()).hasSize(2);
            for (Socket poll : polls) {
                poll.close();
            }
            Await.until(
                    "the polls to be forgotten", () -> metrics().get("holdfast_requests_open{lane=\"users\"}") == 0);
        }
    }

    /** As after a freeze, when the clients of a whole backlog have given up. */
    @Test
    void requestsWhoseClientsHaveLeftGiveUpTheirPlaces() throws IOException {
        Path log = cluster.sandbox().root().resolve("server.log");
        int logged = FileTree.text(log).length();
        cluster.server().process().freeze();
        try {
            for (int round = 0; round < 30; round++) {
                send("GET /v1/volumes", "").close();
                send("POST /v1/volumes", "{}").close();
                send("GET /q/health/ready", "").close();
            }
        } finally {
            cluster.server().process().thaw();
        }
        assertThat(cluster.api().nodes()).as("a request behind the backlog").hasSize(2);

        // The request for metrics is open itself. A place that is not given up is taken back with a warning.
        Await.until(
                "the lanes to empty",
                this::metrics,
                now -> now.get("holdfast_requests_open{lane=\"users\"}") == 0
                        && now.get("holdfast_requests_open{lane=\"probes\"}") == 1);
        assertThat(FileTree.text(log).substring(logged)).doesNotContain(AdmissionControl.RECLAIMED);
    }

    @Test
    @LongRun
    void stalledSagasFailTheHealthCheckUntilTheyGoOn() throws SQLException {
        PlainHttp http = cluster.server().http();
        OperationInfo create;
        try (Connection unused = cluster.server().database().holdSagas()) {
            create = cluster.volume("held").beginCreate(SIZE, 1);
            PlainHttp.Answer unwell = Await.until(
                    "the stall",
                    () -> http.get("/q/health/well"),
                    answer -> answer.at("/checks/0/data/sagas").startsWith("stalled"));
            assertThat(unwell.status()).isEqualTo(503);
            assertThat(metrics()).containsEntry("holdfast_processor_stalled{processor=\"sagas\"}", 1.0);
        }
        cluster.succeed(create);
        Await.until(
                "the stall to pass",
                () -> http.get("/q/health/well").at("/checks/0/data/sagas").equals("running"));
    }

    /** A server that stops sends what it has, so by then it would have. */
    @Test
    @LongRun
    void withoutItsOwnFlagAServerSendsNoTrace() {
        try (Sandbox sandbox = new Sandbox();
                Receiver other = new Receiver()) {
            Server server =
                    new Server(sandbox, "server", Server.NO_KAFKA, Map.of("OTEL_EXPORTER_OTLP_ENDPOINT", other.url()));
            server.start();
            assertThat(server.http()
                            .send("PATCH", "/v1/settings?wait=1m", "{\"rebuildsPerNode\": 1}")
                            .status())
                    .isEqualTo(200);
            server.stop();
            assertThat(other.spans()).isEmpty();
        }
    }

    private Socket send(String methodAndPath, String body) throws IOException {
        URI url = cluster.server().url();
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), url.getPort());
        socket.getOutputStream()
                .write((methodAndPath + " HTTP/1.1\r\nHost: " + url.getAuthority() + "\r\nAuthorization: Bearer "
                                + cluster.server().token() + "\r\nContent-Length: " + body.length() + "\r\n\r\n" + body)
                        .getBytes(UTF_8));
        return socket;
    }

    private String scrape() {
        PlainHttp http = cluster.server().http();
        return http.get("/q/metrics").body() + http.get("/v1/metrics").body();
    }

    private Map<String, Double> metrics() {
        return scrape().lines()
                .filter(line -> !line.startsWith("#"))
                .map(line -> line.split(" ", -1))
                .collect(Collectors.toMap(words -> words[0], words -> Double.valueOf(words[1])));
    }

    /** Every whole line has to be JSON, whichever operation it is about. */
    private List<JsonNode> logOf(String program, OperationId operation) {
        String text = FileTree.text(cluster.sandbox().root().resolve(program + ".log"));
        List<JsonNode> lines = text.substring(0, text.lastIndexOf('\n'))
                .lines()
                .map(line -> Json.read(line.getBytes(UTF_8), JsonNode.class))
                .toList();
        assertThat(lines).allMatch(line -> line.has("timestamp") && line.has("level") && line.has("message"));
        return lines.stream()
                .filter(line -> line.at("/mdc/operationId").asText().equals(operation.value()))
                .toList();
    }

    private static List<Span> below(Span parent, List<Span> trace) {
        return trace.stream()
                .filter(span -> span.getParentSpanId().equals(parent.getSpanId()))
                .toList();
    }

    private static Set<String> found(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
