package benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Health;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Node;
import system.harness.Program;
import system.harness.Volume;

/** A replica that has missed a hundredth of a full volume catches up, beside a rebuild of the same replica on the same node. */
final class CatchUpSpeed {
    private static final int EXTENTS = 4;

    private final Cluster cluster;
    private final Size size;
    private final long missedBytes;
    private final Volume volume;
    private final Node away;

    private record Repair(Duration time, long comparedBytes, long copiedBytes) {}

    CatchUpSpeed(Cluster cluster, Size size) {
        this.cluster = cluster;
        this.size = size;
        this.missedBytes = size.bytes() / 100 / (EXTENTS * 4096) * (EXTENTS * 4096);
        this.volume = cluster.createVolume("catch-up", size, 3);
        this.away = cluster.node(3);
    }

    void measure(Report report) {
        volume.attach(cluster.node(1));
        write("write", "1M", "--size=" + size.bytes());
        Repair extents = catchUp(() -> IntStream.range(0, EXTENTS)
                .forEach(extent -> write(
                        "write",
                        "4k",
                        "--offset=" + size.bytes() / EXTENTS * extent,
                        "--size=" + missedBytes / EXTENTS)));
        Repair scattered =
                catchUp(() -> write("randwrite", "4k", "--size=" + size.bytes(), "--io_size=" + missedBytes));
        volume.removeReplica(volume.replicaOn(away).id());
        Repair rebuild = awaitRepair(OperationKind.REBUILD);
        awaitNoMarks();
        write("write", "4k", "--size=" + missedBytes);
        volume.move(cluster.node(2));
        Repair resync = awaitRepair(OperationKind.RESYNC);
        volume.detach();
        volume.assertReplicasIdentical();

        report.atMost(
                "catch-up, extents: copied / missed",
                (double) extents.copiedBytes() / missedBytes,
                2,
                "x",
                describe(extents));
        report.figure(
                "catch-up, scattered: copied / missed",
                (double) scattered.copiedBytes() / missedBytes,
                "x",
                describe(scattered));
        report.atMost(
                "catch-up, extents: time / rebuild",
                ratio(extents, rebuild),
                0.2,
                "x",
                "rebuild: " + describe(rebuild));
        report.atMost("catch-up, scattered: time / rebuild", ratio(scattered, rebuild), 0.2, "x", "");
        report.figure("move: compared / volume", (double) resync.comparedBytes() / size.bytes(), "x", describe(resync));
    }

    /** Repairs are paused until the node is back, so that its start is not timed. */
    private Repair catchUp(Runnable missed) {
        awaitNoMarks();
        cluster.set("rebuildsPerNode", 0);
        away.powerOff();
        volume.awaitDropped(away);
        missed.run();
        cluster.revive();
        Await.until("the agent's start", () -> away.storageProcesses().size() == 1);
        cluster.set("rebuildsPerNode", 1);
        return awaitRepair(OperationKind.REJOIN);
    }

    private void awaitNoMarks() {
        Await.until("the marks to be cleared", () -> !volume.hasRegionsInDoubt());
    }

    private Repair awaitRepair(OperationKind kind) {
        Await.until(
                "the repair",
                Duration.ofMinutes(30),
                Duration.ofMillis(200),
                volume::info,
                info -> info.health() == Health.HEALTHY);
        OperationInfo repair = cluster.succeed(last(volume.operations(kind)));
        JsonNode copied = last(volume.events("replica.copied")).data();
        return new Repair(
                Duration.between(repair.startedAt(), repair.endedAt()),
                copied.path("comparedBytes").asLong(),
                copied.path("copiedBytes").asLong());
    }

    /** Each run writes other bytes. */
    private void write(String pattern, String block, String... where) {
        List<String> command = new ArrayList<>(List.of(
                "fio",
                "--name=missed",
                "--ioengine=nbd",
                "--uri=" + volume.uri(),
                "--rw=" + pattern,
                "--bs=" + block,
                "--iodepth=16",
                "--randrepeat=0",
                "--end_fsync=1"));
        command.addAll(List.of(where));
        Program fio = cluster.sandbox().start(command);
        fio.awaitExit(Duration.ofMinutes(30));
        fio.succeed();
    }

    private static <T> T last(List<T> all) {
        return all.get(all.size() - 1);
    }

    private static double ratio(Repair repair, Repair baseline) {
        return (double) repair.time().toNanos() / baseline.time().toNanos();
    }

    private static String describe(Repair repair) {
        return Report.text(
                "%s compared and %s copied in %.2f s",
                new Size(repair.comparedBytes()),
                new Size(repair.copiedBytes()),
                repair.time().toMillis() / 1e3);
    }
}
