package benchmark;

import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.TargetRequest;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TypeNames;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import system.backups.Backups;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Program;
import system.harness.S3Server;
import system.harness.Volume;

/** Backups and a restore of a full volume, beside restic with the same bytes in a raw file, on the same S3 server. */
final class BackupSpeed {
    private static final Duration PATIENCE = Duration.ofMinutes(30);
    private static final Duration GLANCE = Duration.ofMillis(100);
    private static final int MEBIBYTE = 1 << 20;

    private final Cluster cluster;
    private final S3Server s3;
    private final Size size;
    private final int replicas;
    private final Backups backups;
    private final String ourBucket;
    private final String resticBucket;
    private final Path image;
    private long workerPeak;
    private int changes;

    private record Run(double seconds, long sentBytes, String steps) {
        @Override
        public String toString() {
            return Report.text("%.2f s", seconds) + (sentBytes > 0 ? ", " + new Size(sentBytes) + " sent" : "");
        }
    }

    BackupSpeed(Cluster cluster, S3Server s3, Size size, int replicas) {
        this.cluster = cluster;
        this.s3 = s3;
        this.size = size;
        this.replicas = replicas;
        TargetRequest request = Backups.in(s3, s3.endpoint());
        backups = Backups.add(cluster, "benchmark", request);
        ourBucket = request.url().bucket();
        resticBucket = s3.newBucket();
        image = cluster.sandbox().root().resolve("image.raw");
    }

    void measure(Report report) {
        restic("init");
        Volume small = filled("small", Size.mebibytes(size.bytes() / MEBIBYTE / 10));
        ours(() -> backups.begin(small, "first"));
        long smallPeak = workerPeak;
        small.detach();
        small.delete();

        Volume volume = filled("large", size);
        copyToImage(volume);
        workerPeak = 0;
        compare(report, "first backup", ours(() -> backups.begin(volume, "first")), restic("backup", image), 1);
        report.atMost(
                "backup worker's memory, 10x the data",
                (double) workerPeak / smallPeak,
                1.2,
                "x",
                new Size(workerPeak) + " / " + new Size(smallPeak));
        restore(backups.get(volume, "first"), report);
        endWorkers();
        change(volume, "1 MiB pieces, new worker", MEBIBYTE, report);
        change(volume, "1 MiB pieces", MEBIBYTE, report);
        change(volume, "4 KiB pieces", 4096, report);
    }

    private void restore(BackupInfo backup, Report report) {
        Run ours = ours(() -> backups.beginRestore(backup, "restored", 1, false));
        Volume restored = cluster.volume("restored");
        run("qemu-img", "compare", "-f", "raw", "-F", "raw", restored.attach(cluster.node(1)), image);
        restored.detach();
        restored.delete();

        Path directory = cluster.sandbox().root().resolve("restic-restored");
        Run written = restic("restore", "latest", "--target", directory);
        // Ours is on disk when it ends.
        long start = System.nanoTime();
        run("find", directory, "-type", "f", "-exec", "sync", "{}", "+");
        compare(report, "restore", ours, new Run(written.seconds() + secondsSince(start), 0, ""), 1);
        FileTree.delete(directory);
    }

    private void change(Volume volume, String pieces, int pieceBytes, Report report) {
        long changed = Math.max(1, size.bytes() / 100 / pieceBytes) * pieceBytes;
        write(volume, "--rw=randwrite", "--bs=" + pieceBytes, "--io_size=" + changed);
        copyToImage(volume);
        Run ours = ours(() -> backups.begin(volume, "change-" + ++changes));
        compare(report, "1% in " + pieces, ours, restic("backup", image), 10);
        report.atMost(
                "1% in " + pieces + ": sent / changed",
                (double) ours.sentBytes() / changed,
                2,
                "x",
                new Size(changed) + " changed");
    }

    private static void compare(Report report, String what, Run ours, Run restic, double target) {
        report.atLeast(
                what + ": speed / restic",
                restic.seconds() / ours.seconds(),
                target,
                "x",
                ours + " / restic " + restic);
        report.note("  its steps", ours.steps());
    }

    /** With random bytes. The runs of zeroes in fio's compressible data would keep restic from finding its chunks again. */
    private Volume filled(String name, Size bytes) {
        Volume volume = cluster.createVolume(name, bytes, replicas);
        volume.attach(cluster.node(1));
        write(volume, "--rw=write", "--bs=1M");
        return volume;
    }

    private void write(Volume volume, String... how) {
        run(Stream.concat(
                        Stream.of(
                                "fio",
                                "--name=data",
                                "--ioengine=nbd",
                                "--uri=" + volume.uri(),
                                "--iodepth=16",
                                "--randrepeat=0",
                                "--refill_buffers",
                                "--end_fsync=1"),
                        Stream.of(how))
                .toArray());
    }

    private void copyToImage(Volume volume) {
        run("qemu-img", "convert", "-t", "writeback", "-f", "raw", "-O", "raw", volume.uri(), image);
    }

    /** From the request to the operation's end, with its snapshot and its checks. */
    private Run ours(Supplier<OperationInfo> begin) {
        long before = stored(ourBucket);
        OperationInfo begun = begin.get();
        Await.until(
                "the operation",
                PATIENCE,
                GLANCE,
                () -> {
                    noteWorkers();
                    return cluster.api().operation(begun.id(), Duration.ZERO);
                },
                operation -> operation.endedAt() != null);
        OperationInfo ended = cluster.succeed(begun);
        String steps = ended.steps().stream()
                .filter(step -> step.endedAt() != null)
                .map(step -> Report.text(
                        "%s %.2f s", TypeNames.spell(step.name()), seconds(step.startedAt(), step.endedAt())))
                .collect(Collectors.joining(", "));
        return new Run(seconds(ended.startedAt(), ended.endedAt()), stored(ourBucket) - before, steps);
    }

    /** As two idle minutes do. */
    private void endWorkers() {
        cluster.nodes().stream().flatMap(node -> node.workers().stream()).forEach(pid -> {
            pid.terminate();
            pid.awaitEnd();
        });
    }

    private void noteWorkers() {
        cluster.nodes().stream().flatMap(node -> node.workers().stream()).forEach(pid -> {
            try {
                workerPeak = Math.max(workerPeak, pid.peakResidentBytes());
            } catch (NoSuchElementException e) {
                // It has just ended.
            }
        });
    }

    private Run restic(Object... arguments) {
        Map<String, String> environment = new HashMap<>(s3.environment());
        environment.put("RESTIC_REPOSITORY", "s3:" + s3.endpoint() + "/" + resticBucket);
        environment.put("RESTIC_PASSWORD", Backups.PASSPHRASE);
        List<String> command = Stream.concat(Stream.of("restic", "--quiet"), Stream.of(arguments))
                .map(Object::toString)
                .toList();
        long before = stored(resticBucket);
        long start = System.nanoTime();
        finish(cluster.sandbox().start("restic", command, environment));
        return new Run(secondsSince(start), stored(resticBucket) - before, "");
    }

    private long stored(String bucket) {
        return s3.objects(bucket).values().stream().mapToLong(Long::longValue).sum();
    }

    private void run(Object... command) {
        finish(cluster.sandbox().start(Stream.of(command).map(Object::toString).toList()));
    }

    private static void finish(Program program) {
        program.awaitExit(PATIENCE);
        program.succeed();
    }

    private static double seconds(Instant from, Instant to) {
        return Duration.between(from, to).toNanos() / 1e9;
    }

    private static double secondsSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e9;
    }
}
