package benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.value.Size;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.Unchecked;
import system.harness.Volume;

/**
 * fio's random reads and writes through an attachment of three replicas, beside the same straight to the export of another
 * volume's only replica. So both sides have the same file format, cache mode and kind of replica server. The baseline has no TLS.
 */
final class IoSpeed {
    private static final Size SIZE = Size.mebibytes(256);
    private static final int ROUNDS = 3;
    private static final String PLAIN_NODE = "node-4";

    private record Work(String kind, String blockSize, int depth, double target) {
        @Override
        public String toString() {
            return blockSize + " " + kind + "s, depth " + depth;
        }
    }

    private static final List<Work> WORK = List.of(
            new Work("read", "4k", 16, 0.6), new Work("write", "4k", 16, 0.3),
            new Work("read", "4k", 1, 0.4), new Work("write", "4k", 1, 0.25),
            new Work("read", "1m", 16, 0.3), new Work("write", "1m", 16, 0.18));

    private final Cluster cluster;
    private final int seconds;

    private IoSpeed(Cluster cluster, int seconds) {
        this.cluster = cluster;
        this.seconds = seconds;
    }

    /** The figures with {@code tls} have no targets. */
    static void measure(boolean tls, int seconds, Report report) {
        try (Cluster cluster = Cluster.ofNodes(3)
                .agentFlags(node -> List.of("--nbd-tls", tls && !node.value().equals(PLAIN_NODE) ? "on" : "off"))
                .start()) {
            new IoSpeed(cluster, seconds).compare(tls, report);
        }
    }

    private void compare(boolean tls, Report report) {
        cluster.set("minFreePercent", 0);
        Volume three = cluster.createVolume("io", SIZE, 3);
        Node plain = cluster.join();
        Volume one = cluster.createVolume("direct", SIZE, 1);
        assertThat(one.holders()).containsExactly(plain);
        Ledger.filled(three.attach(cluster.node(1)), SIZE);
        Ledger.filled(one.attach(plain), SIZE);
        String direct = RebuildSpeed.export(one, plain);
        // The engine lives long, so what counts is its compiled code.
        WORK.forEach(work -> iops(work, three.uri(), 2));
        for (Work work : WORK) {
            double[] ours = new double[ROUNDS];
            double[] theirs = new double[ROUNDS];
            double[] engineAlone = new double[ROUNDS];
            long[] micros = new long[3];
            for (int round = 0; round < ROUNDS; round++) {
                long[] before = processorMicros(three);
                ours[round] = iops(work, three.uri(), seconds);
                long[] after = processorMicros(three);
                Arrays.setAll(micros, index -> micros[index] + after[index] - before[index]);
                theirs[round] = iops(work, direct, seconds);
                engineAlone[round] = iops(work, three.engineUri(), seconds);
            }
            double requests = Arrays.stream(ours).sum() * seconds;
            Arrays.sort(ours);
            Arrays.sort(theirs);
            Arrays.sort(engineAlone);
            double ratio = ours[ROUNDS / 2] / theirs[ROUNDS / 2];
            String detail = describe(ours) + " / " + describe(theirs)
                    + Report.text(
                            "; us each: frontend %.0f, engine %.0f, replica servers %.0f; %.2f x without the frontend",
                            micros[0] / requests,
                            micros[1] / requests,
                            micros[2] / requests,
                            engineAlone[ROUNDS / 2] / theirs[ROUNDS / 2]);
            if (tls) {
                report.figure(work + ", TLS", ratio, "x", detail);
            } else {
                report.atLeast(work.toString(), ratio, work.target(), "x", detail);
            }
        }
    }

    private long[] processorMicros(Volume volume) {
        Node client = cluster.node(1);
        return Stream.of(
                        client.frontend(volume.info().attachment().id()).stream(),
                        client.engine().stream(),
                        volume.holders().stream().map(Node::replicaServer))
                .mapToLong(processes -> processes
                        .mapToLong(pid -> ProcessHandle.of(pid.value())
                                        .orElseThrow()
                                        .info()
                                        .totalCpuDuration()
                                        .orElseThrow()
                                        .toMillis()
                                * 1000)
                        .sum())
                .toArray();
    }

    private static String describe(double[] sorted) {
        return Report.text("%,.0f IOPS (%,.0f to %,.0f)", sorted[ROUNDS / 2], sorted[0], sorted[ROUNDS - 1]);
    }

    private double iops(Work work, String uri, int runtime) {
        Path result = cluster.sandbox().root().resolve("fio.json");
        cluster.sandbox()
                .run(
                        "fio",
                        "--name=io",
                        "--ioengine=nbd",
                        "--uri=" + uri,
                        "--rw=rand" + work.kind(),
                        "--bs=" + work.blockSize(),
                        "--iodepth=" + work.depth(),
                        "--size=" + SIZE.bytes(),
                        "--time_based",
                        "--runtime=" + runtime,
                        "--output-format=json",
                        "--output=" + result);
        double iops = Unchecked.get(() -> Json.MAPPER.readTree(result.toFile()))
                .at("/jobs/0/" + work.kind() + "/iops")
                .asDouble();
        assertThat(iops).as(FileTree.text(result)).isPositive();
        // So that no later run shares the machine with the writing back of this one.
        cluster.sandbox().run("qemu-io", "-f", "raw", "-c", "flush", uri);
        return iops;
    }
}
