package benchmark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.opentest4j.TestAbortedException;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Program;
import system.harness.Sandbox;
import system.kubernetes.NodePluginLoad;

/** Creates through CSI beside the same creates through REST, and the node plugin's memory. */
record Claims(Cluster cluster, int rounds) {
    private static final double MEGABYTE = 1e6;

    void measure(Report report) {
        Sandbox sandbox = cluster.sandbox();
        Path socket = sandbox.root().resolve("claims.sock");
        Map<String, String> server = Map.of(
                "HOLDFAST_URL",
                cluster.server().url().toString(),
                "HOLDFAST_TOKEN",
                cluster.server().token());
        Program driver =
                sandbox.start("csi", Sandbox.holdfast("csi", "--endpoint", socket, "--only=controller"), server);
        Await.until("the driver's socket", () -> {
            driver.requireAlive();
            return Files.exists(socket);
        });
        // The gRPC client is the driver's module's, so it runs in a process of its own.
        Path target = Path.of(System.getProperty("holdfast.root"), "infra/kubernetes/target");
        String classes = "%1$s/test-classes:%1$s/classes:%1$s/quarkus-app/lib/main/*:%1$s/quarkus-app/lib/boot/*"
                .formatted(target);
        String java = Path.of(System.getProperty("java.home"), "bin/java").toString();
        Program race = sandbox.start(
                "race",
                List.of(
                        java,
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        classes,
                        "dev.holdfast.kubernetes.ClaimRace",
                        socket.toString(),
                        Integer.toString(rounds)),
                server);
        race.awaitExit(Duration.ofMinutes(20));
        Samples csi = samples(race.succeed(), "csi ");
        Samples rest = samples(race.output(), "rest ");
        driver.terminate();
        report.atMost(
                "100 claims at once, CSI to REST", csi.median() / rest.median(), 1.5, "x", csi + " against " + rest);
        try {
            report.atMost(
                    "node plugin's peak memory",
                    NodePluginLoad.peakResidentBytes(cluster, rounds) / MEGABYTE,
                    150,
                    "MB",
                    NodePluginLoad.VOLUMES + " volumes at once");
        } catch (TestAbortedException e) {
            report.skipped("node plugin's peak memory", e.getMessage());
        }
    }

    private static Samples samples(String output, String prefix) {
        Samples samples = new Samples();
        output.lines()
                .filter(line -> line.startsWith(prefix))
                .forEach(line -> samples.add(Duration.parse(line.substring(prefix.length()))));
        return samples;
    }
}
