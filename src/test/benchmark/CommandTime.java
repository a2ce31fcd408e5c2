package benchmark;

import dev.holdfast.commands.value.Size;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Ports;

/** Whole client commands, from the launcher's start to the end of the process, beside a JVM that prints one line. They run from the package, as users have it. */
final class CommandTime {
    private static final int WARM_UP = 2;
    private static final int ROUNDS = 15;

    /** The baseline. */
    public static final class Bare {
        public static void main(String... arguments) {
            System.out.println("holdfast");
        }
    }

    private CommandTime() {}

    static void measure(Report report) {
        int tlsPort = Ports.free();
        try (Cluster cluster = Cluster.ofNodes(1)
                .serverFlags("--tls-port=" + tlsPort)
                .withKafka()
                .start()) {
            cluster.createVolume("listed", Size.mebibytes(1), 1);
            cluster.server().awaitReady();
            Path script = Path.of(System.getProperty("holdfast.root"), "scripts/package")
                    .toAbsolutePath();
            String holdfast = cluster.sandbox()
                            .run(script, "--unpacked", "--without-csi", "--output", "opt")
                            .strip() + "/bin/holdfast";
            String plain = cluster.server().url().toString();
            time(cluster, report, "volume list", plain, List.of(holdfast, "volume", "list"));
            time(cluster, report, "node get -o json", plain, List.of(holdfast, "node", "get", "node-1", "-o", "json"));
            time(
                    cluster,
                    report,
                    "volume list by TLS",
                    "https://" + Ports.LOOPBACK + ":" + tlsPort,
                    List.of(holdfast, "volume", "list"));
        }
    }

    private static void time(Cluster cluster, Report report, String what, String url, List<String> command) {
        String java = System.getProperty("java.home");
        Map<String, String> environment = Map.of(
                "HOLDFAST_URL",
                url,
                "HOLDFAST_TOKEN",
                FileTree.text(cluster.server().directory().resolve("admin.token")),
                "JAVA_HOME",
                java);
        Path classes = Path.of(URI.create(
                Bare.class.getProtectionDomain().getCodeSource().getLocation().toString()));
        List<String> bare = List.of(java + "/bin/java", "-cp", classes.toString(), Bare.class.getName());
        Samples ours = new Samples();
        Samples baseline = new Samples();
        for (int round = -WARM_UP; round < ROUNDS; round++) {
            (round < 0 ? new Samples() : ours)
                    .time(() -> cluster.sandbox()
                            .start("command", command, environment)
                            .succeed());
            (round < 0 ? new Samples() : baseline)
                    .time(() ->
                            cluster.sandbox().start("bare", bare, environment).succeed());
        }
        report.atMost(what + " / bare JVM", ours.median() / baseline.median(), 10, "x", ours + " / " + baseline);
    }
}
