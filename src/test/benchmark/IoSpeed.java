package benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.value.Size;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.Unchecked;
import system.harness.Volume;

/**
 * fio's random reads and writes through an attachment of three replicas, beside the same straight to the export of another
 * volume's only replica. So both sides have the same file format, cache mode and kind of replica server.
 */
final class IoSpeed {
    private static final Size SIZE = Size.mebibytes(256);
    private static final int ROUNDS = 3;

    private final Cluster cluster;
    private final int seconds;

    IoSpeed(Cluster cluster, int seconds) {
        this.cluster = cluster;
        this.seconds = seconds;
    }

    void measure(Report report) {
        Volume three = cluster.createVolume("io", SIZE, 3);
        Volume one = cluster.createVolume("direct", SIZE, 1);
        Node holder = one.holders().get(0);
        Ledger.filled(three.attach(three.holders().get(0)), SIZE);
        Ledger.filled(one.attach(holder), SIZE);
        String direct = RebuildSpeed.export(one, holder);
        compare("read", three.uri(), direct, 0.3, report);
        compare("write", three.uri(), direct, 0.2, report);
        for (Volume volume : List.of(three, one)) {
            volume.detach();
            volume.delete();
        }
    }

    private void compare(String kind, String attached, String direct, double target, Report report) {
        double[] ours = new double[ROUNDS];
        double[] theirs = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            ours[round] = iops(kind, attached);
            theirs[round] = iops(kind, direct);
        }
        Arrays.sort(ours);
        Arrays.sort(theirs);
        report.atLeast(
                "4k random " + kind + "s / one export",
                ours[ROUNDS / 2] / theirs[ROUNDS / 2],
                target,
                "x",
                describe(ours) + " / " + describe(theirs));
    }

    private static String describe(double[] sorted) {
        return Report.text("%,.0f IOPS (%,.0f to %,.0f)", sorted[ROUNDS / 2], sorted[0], sorted[ROUNDS - 1]);
    }

    private double iops(String kind, String uri) {
        Path result = cluster.sandbox().root().resolve("fio.json");
        cluster.sandbox()
                .run(
                        "fio",
                        "--name=io",
                        "--ioengine=nbd",
                        "--uri=" + uri,
                        "--rw=rand" + kind,
                        "--bs=4k",
                        "--iodepth=16",
                        "--size=" + SIZE.bytes(),
                        "--time_based",
                        "--runtime=" + seconds,
                        "--end_fsync=1",
                        "--output-format=json",
                        "--output=" + result);
        double iops = Unchecked.get(() -> Json.MAPPER.readTree(result.toFile()))
                .at("/jobs/0/" + kind + "/iops")
                .asDouble();
        assertThat(iops).as(FileTree.text(result)).isPositive();
        return iops;
    }
}
