package benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Node;
import system.harness.Pid;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.SmallDisk;
import system.harness.Unchecked;
import system.harness.Volume;
import system.servers.Postgres;

/**
 * fio and pgbench on a mounted ext4 of three replicas. fio's baseline is the same kind of mount of the export of another volume's
 * only replica, and pgbench's is the local disk.
 */
final class MountSpeed {
    private static final Size SIZE = Size.mebibytes(1024);
    private static final int ROUNDS = 3;
    private static final double TARGET = 0.6;
    private static final int CLIENTS = 8;
    private static final int PGBENCH_SECONDS = 10;

    private final Cluster cluster;
    private final Sandbox sandbox;
    private final int seconds;
    private final Path mounted;
    private final Path fuseDirectory;

    /** Transactions a second, and who took the CPU time. */
    private record Transactions(double rate, String profile) {}

    MountSpeed(Cluster cluster, int seconds) {
        this.cluster = cluster;
        this.sandbox = cluster.sandbox();
        this.seconds = seconds;
        this.mounted = sandbox.root().resolve("mounted");
        this.fuseDirectory = sandbox.root().resolve("mounts");
    }

    void measure(Report report) throws IOException {
        if (!SmallDisk.isPossible()) {
            report.skipped("a mounted volume", "Mounting needs root.");
            return;
        }
        Volume three = cluster.createVolume("mounted", SIZE, 3);
        Node node = three.holders().get(0);
        holdfast("volume", "mount", three.name(), mounted, "--node", node.name());
        try {
            compareWithOneExport(report);
            Transactions ours = pgbench(mounted, storageProcesses(three, node));
            Transactions local = pgbench(sandbox.root(), Map.of());
            report.figure(
                    "pgbench, mounted / local disk",
                    ours.rate() / local.rate(),
                    "x",
                    Report.text("%,.0f / %,.0f a second", ours.rate(), local.rate()));
            report.note("CPU µs a transaction, mounted", ours.profile());
            report.note("CPU µs a transaction, local disk", local.profile());
        } finally {
            holdfast("volume", "unmount", three.name());
        }
        three.delete();
    }

    private void compareWithOneExport(Report report) throws IOException {
        Volume one = cluster.createVolume("mounted-direct", SIZE, 1);
        Node holder = one.holders().get(0);
        one.attach(holder);
        Path file = Files.createDirectory(sandbox.root().resolve("direct-fuse")).resolve("export");
        Path direct = Files.createDirectory(sandbox.root().resolve("direct"));
        Program nbdfuse =
                sandbox.start(List.of("nbdfuse", "-C", "1", file.toString(), RebuildSpeed.export(one, holder)));
        Await.until("nbdfuse", () -> {
            nbdfuse.requireAlive();
            return Files.exists(file);
        });
        String device = sandbox.run("losetup", "--find", "--show", "--direct-io=on", "--sector-size=512", file)
                .strip();
        try {
            sandbox.run("mkfs.ext4", "-q", "-m", "0", "-E", "nodiscard", device);
            sandbox.run("mount", device, direct);
            for (Path directory : List.of(mounted, direct)) {
                sandbox.run(
                        "dd",
                        "if=/dev/urandom",
                        "of=" + directory.resolve("file"),
                        "bs=1M",
                        "count=256",
                        "oflag=direct",
                        "conv=fsync");
            }
            compare("read", direct, report);
            compare("write", direct, report);
        } finally {
            sandbox.start(List.of("umount", direct.toString())).awaitExit();
            sandbox.run("losetup", "--detach", device);
            sandbox.run("umount", "--lazy", file.getParent());
        }
        nbdfuse.awaitExit();
        one.detach();
        one.delete();
    }

    private void compare(String kind, Path direct, Report report) {
        double[] ours = new double[ROUNDS];
        double[] theirs = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            ours[round] = iops(kind, mounted);
            theirs[round] = iops(kind, direct);
        }
        Arrays.sort(ours);
        Arrays.sort(theirs);
        report.atLeast(
                "mounted 4k " + kind + "s / one export",
                ours[ROUNDS / 2] / theirs[ROUNDS / 2],
                TARGET,
                "x",
                describe(ours) + " / " + describe(theirs));
    }

    private static String describe(double[] sorted) {
        return Report.text("%,.0f IOPS (%,.0f to %,.0f)", sorted[ROUNDS / 2], sorted[0], sorted[ROUNDS - 1]);
    }

    private double iops(String kind, Path directory) {
        Path result = sandbox.root().resolve("fio.json");
        sandbox.run(
                "fio",
                "--name=mount",
                "--filename=" + directory.resolve("file"),
                "--ioengine=libaio",
                "--direct=1",
                "--rw=rand" + kind,
                "--bs=4k",
                "--iodepth=16",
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

    private Transactions pgbench(Path parent, Map<String, Supplier<List<Pid>>> storage) {
        Postgres postgres = Postgres.primary(sandbox, parent.resolve("pgbench"));
        try {
            String uri = postgres.database().uri();
            sandbox.run("pgbench", "--initialize", "--scale=" + CLIENTS, "--quiet", uri);
            sandbox.run("sync", "--file-system", parent);
            Map<String, Supplier<List<Pid>>> groups = new HashMap<>(storage);
            groups.put("PostgreSQL", () -> workingIn(postgres.directory()));
            // It is this process's child.
            groups.put(
                    "pgbench",
                    () -> Pid.of(ProcessHandle.current().pid()).stream().toList());
            CpuProfile profile = new CpuProfile(groups);
            double rate = Pgbench.rate(sandbox.run("pgbench", "--client=" + CLIENTS, "--time=" + PGBENCH_SECONDS, uri));
            return new Transactions(rate, profile.per(rate * PGBENCH_SECONDS));
        } finally {
            postgres.crash();
        }
    }

    private Map<String, Supplier<List<Pid>>> storageProcesses(Volume volume, Node node) {
        AttachmentId attachment = volume.info().attachment().id();
        List<Pid> replicaServers =
                volume.holders().stream().map(Node::replicaServer).toList();
        return Map.of(
                "nbdfuse", () -> workingIn(fuseDirectory),
                "frontend", () -> node.frontend(attachment).stream().toList(),
                "engine", () -> node.engine().stream().toList(),
                "replica servers", () -> replicaServers);
    }

    private static List<Pid> workingIn(Path directory) {
        return ProcessHandle.allProcesses()
                .flatMap(handle -> Pid.of(handle.pid()).stream())
                .filter(pid -> pid.worksIn(directory))
                .toList();
    }

    private void holdfast(Object... arguments) {
        Map<String, String> environment = Map.of(
                "HOLDFAST_URL", cluster.server().url().toString(),
                "HOLDFAST_TOKEN", cluster.server().token(),
                "HOLDFAST_MOUNT_DIR", fuseDirectory.toString());
        sandbox.start("mount", Sandbox.holdfast(arguments), environment).succeed();
    }
}
