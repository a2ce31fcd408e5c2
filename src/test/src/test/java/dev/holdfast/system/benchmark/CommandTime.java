package dev.holdfast.system.benchmark;

import dev.holdfast.commands.value.Size;
import dev.holdfast.system.harness.Cluster;
import dev.holdfast.system.harness.Sandbox;
import dev.holdfast.system.harness.Volume;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Whole client commands, from the launcher's start to the end of the process, beside a JVM that prints one line. They run from the package, as users have it. */
final class CommandTime {
    private static final int WARM_UP = 2;
    private static final int ROUNDS = 21;

    /** The baseline. */
    public static final class Bare {
        public static void main(String... arguments) {
            System.out.println("holdfast");
        }
    }

    private CommandTime() {}

    static void measure(Cluster cluster, Report report) {
        Sandbox sandbox = cluster.sandbox();
        Volume volume = cluster.createVolume("listed", Size.mebibytes(1), 1);
        String installed = sandbox.run(
                        Path.of(System.getProperty("holdfast.root"), "scripts/package")
                                .toAbsolutePath(),
                        "--unpacked",
                        "--without-csi",
                        "--output",
                        "opt")
                .strip();
        Map<String, String> environment = Map.of(
                "HOLDFAST_URL",
                cluster.server().url().toString(),
                "HOLDFAST_TOKEN",
                cluster.server().token(),
                "JAVA_HOME",
                System.getProperty("java.home"));
        String classes = Path.of(URI.create(Bare.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toString()))
                .toString();
        List<String> bare =
                List.of(System.getProperty("java.home") + "/bin/java", "-cp", classes, Bare.class.getName());
        for (String line : List.of("version", "volume list", "node get node-1 -o json")) {
            List<String> command = Stream.concat(Stream.of(installed + "/bin/holdfast"), Stream.of(line.split(" ")))
                    .toList();
            Samples ours = new Samples();
            Samples baseline = new Samples();
            for (int round = -WARM_UP; round < ROUNDS; round++) {
                (round < 0 ? new Samples() : ours)
                        .time(() ->
                                sandbox.start("command", command, environment).succeed());
                (round < 0 ? new Samples() : baseline)
                        .time(() -> sandbox.start("bare", bare, environment).succeed());
            }
            report.atMost(line + " / bare JVM", ours.median() / baseline.median(), 10, "x", ours + " / " + baseline);
        }
        volume.delete();
    }
}
