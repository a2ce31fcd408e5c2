package benchmark;

import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeRequest;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Pid;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.Unchecked;
import system.harness.Volume;

/**
 * Clones and imports, beside one {@code qemu-img convert} for each replica, all at once, from a local file to new qcow2 files on
 * the same disk. Both end with a flush. The baseline has no network and no control plane.
 */
final class CopySpeed {
    private static final int ROUNDS = 3;
    private static final double MEGABYTE = 1e6;
    private static final int SMALLER_BY = 8;

    private final Cluster cluster;
    private final Sandbox sandbox;
    private final Size size;

    CopySpeed(Cluster cluster, Size size) {
        this.cluster = cluster;
        this.sandbox = cluster.sandbox();
        this.size = size;
    }

    void measure(Report report) throws IOException {
        Path small = image(new Size(size.bytes() / SMALLER_BY));
        Path large = image(size);
        peaksFor(small);
        Map<String, Long> before = peaksFor(small);
        peaksFor(large)
                .forEach((program, peak) -> report.atMost(
                        "memory at " + SMALLER_BY + "x the image, " + program,
                        (double) peak / before.get(program),
                        1.2,
                        "x",
                        String.format(
                                Locale.ROOT, "%.0f MB / %.0f MB", peak / MEGABYTE, before.get(program) / MEGABYTE)));

        cluster.cli("volume", "import", "original", large, "--replicas", 1).succeed();
        Volume original = cluster.volume("original");
        Path layer = original.file(original.info().replicas().get(0));
        cluster.cli("snapshot", "create", "original@whole").succeed();
        for (int replicas : List.of(1, 3)) {
            VolumeRequest clone = new VolumeRequest(
                    null, replicas, null, null, SourceRequest.of(original.name(), new SnapshotName("whole")));
            compare(
                    report,
                    "clone",
                    replicas,
                    layer,
                    "qcow2",
                    () -> cluster.succeed(cluster.api().createVolume(new VolumeName("copy"), clone, Cluster.WAIT)));
            compare(
                    report,
                    "import",
                    replicas,
                    large,
                    "raw",
                    () -> cluster.cli("volume", "import", "copy", large, "--replicas", replicas)
                            .succeed());
        }
        original.delete();
        List.of(small, large).forEach(FileTree::delete);
    }

    private void compare(Report report, String what, int replicas, Path source, String format, Unchecked.Action copy) {
        Samples ours = new Samples();
        Samples convert = new Samples();
        Volume volume = cluster.volume("copy");
        List<Path> targets = IntStream.range(0, replicas)
                .mapToObj(index -> sandbox.root().resolve("target-" + index))
                .toList();
        for (int round = 0; round < ROUNDS; round++) {
            sandbox.run("sync", "--file-system", source);
            ours.time(copy);
            if (round == 0) {
                volume.info()
                        .replicas()
                        .forEach(replica -> sandbox.run(
                                "qemu-img", "compare", "--force-share", "-f", format, source, volume.file(replica)));
            }
            volume.delete();
            sandbox.run("sync", "--file-system", source);
            convert.time(() -> targets.stream()
                    .map(target -> sandbox.start(List.of(
                            "qemu-img",
                            "convert",
                            "--force-share",
                            "-t",
                            "writeback",
                            "-f",
                            format,
                            "-O",
                            "qcow2",
                            source.toString(),
                            target.toString())))
                    .toList()
                    .forEach(Program::succeed));
            targets.forEach(FileTree::delete);
        }
        report.atLeast(
                what + " to " + replicas + " / qemu-img convert",
                convert.median() / ours.median(),
                0.8,
                "x",
                size + " in " + ours + " / " + convert);
    }

    /** The peak resident size of each kind of program in an import and an export. It is not timed, because looking takes time. */
    private Map<String, Long> peaksFor(Path image) {
        Map<String, Long> peaks = new TreeMap<>();
        Path out = sandbox.root().resolve("export.qcow2");
        watch(peaks, "volume", "import", "copy", image, "--replicas", 2);
        watch(peaks, "volume", "export", "copy", out);
        sandbox.run("qemu-img", "compare", "-f", "raw", image, out);
        cluster.nodes().forEach(node -> peaks.merge("agent", node.agent().peakResidentBytes(), Math::max));
        cluster.volume("copy").delete();
        FileTree.delete(out);
        return peaks;
    }

    private void watch(Map<String, Long> peaks, Object... arguments) {
        Program cli = sandbox.start(
                "transfer",
                Sandbox.holdfast(arguments),
                Map.of(
                        "HOLDFAST_URL",
                        cluster.server().url().toString(),
                        "HOLDFAST_TOKEN",
                        cluster.server().token()));
        Await.until("the command to end", () -> {
            peaks.merge("CLI", peakOf(cli.process().toHandle()), Math::max);
            cli.process().children().forEach(child -> peaks.merge("qemu-img", peakOf(child), Math::max));
            return !cli.isAlive();
        });
        cli.succeed();
    }

    /** 0 for a process that has just ended. */
    private static long peakOf(ProcessHandle process) {
        try {
            return Pid.of(process.pid()).orElseThrow().peakResidentBytes();
        } catch (NoSuchElementException e) {
            return 0;
        }
    }

    private Path image(Size bytes) throws IOException {
        Path file = sandbox.root().resolve(bytes.bytes() + ".raw");
        byte[] chunk = new byte[1 << 20];
        SplittableRandom random = new SplittableRandom(1);
        try (OutputStream out = Files.newOutputStream(file)) {
            for (long written = 0; written < bytes.bytes(); written += chunk.length) {
                random.nextBytes(chunk);
                out.write(chunk);
            }
        }
        return file;
    }
}
