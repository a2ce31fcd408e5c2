package benchmark;

import dev.holdfast.commands.value.Size;
import dev.holdfast.host.process.Executables;
import java.io.IOException;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import system.harness.Cluster;
import system.harness.Releases;
import system.harness.S3Server;

/** {@code scripts/benchmark}. */
@CommandLine.Command(
        name = "scripts/benchmark",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description =
                "Measures a temporary cluster beside baselines from the same run, and exits with 1 if it misses or skips a target.")
public final class Benchmark implements Callable<Integer> {
    private static final double MEGABYTE = 1e6;
    private static final Map<String, String> AS_SHIPPED =
            Map.of("HOLDFAST_JAVA_OPTS", System.getenv().getOrDefault("HOLDFAST_JAVA_OPTS", ""));

    enum Part {
        CREATES,
        COMMANDS,
        SCALE,
        IO,
        TLS,
        MOUNT,
        CROWD,
        ATTACH,
        CLI,
        REBUILD,
        CATCHUP,
        SCRUB,
        PAUSES,
        CLONES,
        SNAPSHOTS,
        BACKUPS,
        CLAIMS,
        UPGRADE,
        MEMBERSHIP,
        FAILOVER,
        AUDIT,
        CONSOLE
    }

    @Option(names = "--only", split = ",", description = "The parts to run: ${COMPLETION-CANDIDATES}.")
    Set<Part> parts = EnumSet.allOf(Part.class);

    @Option(names = "--rebuild-mib", description = "How much data each rebuild copies.")
    int rebuildMiB = 2048;

    @Option(names = "--rebuilds", description = "How often each kind of rebuild is timed.")
    int rebuilds = 3;

    @Option(names = "--catch-up-mib", description = "The size of the volume whose replica catches up.")
    int catchUpMiB = 10_240;

    @Option(names = "--io-seconds", description = "How long each run of fio lasts.")
    int ioSeconds = 2;

    @Option(names = "--crowd-volumes", description = "How many volumes are attached at once.")
    int crowdVolumes = 200;

    @Option(names = "--copy-mib", description = "How much data each clone and import copies.")
    int copyMiB = 2048;

    @Option(names = "--backup-mib", description = "The size of the volume that is backed up.")
    int backupMiB = 10_240;

    @Option(names = "--backup-replicas", description = "How many replicas it has.")
    int backupReplicas = 1;

    @Option(names = "--upgrade-volumes", description = "How many volumes are attached during the upgrade.")
    int upgradeVolumes = 50;

    @Option(names = "--joins", description = "How often a node joins and is removed, with a ring and without.")
    int joins = 5;

    @Option(names = "--failovers", description = "How often one of two servers fails in each way.")
    int failovers = 3;

    @Option(names = "--audit-events", description = "How long the audit's larger log is. The smaller is a tenth of it.")
    long auditEvents = 1_000_000;

    @Option(
            names = "--console-volumes",
            description = "How many volumes the console's larger cluster has. The smaller has 100.")
    int consoleVolumes = 10_000;

    @Option(names = "--claim-rounds", description = "How often 100 claims are made each way.")
    int claimRounds = 7;

    @CommandLine.Mixin
    LoadOptions load = new LoadOptions();

    @CommandLine.Mixin
    ScaleOptions scale = new ScaleOptions();

    public static void main(String... args) {
        System.exit(new CommandLine(new Benchmark())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(args));
    }

    @Override
    public Integer call() throws IOException, SQLException {
        Report report = new Report(System.out);
        measure(report);
        return report.allMet() ? 0 : 1;
    }

    void measure(Report report) throws IOException, SQLException {
        if (parts.contains(Part.CREATES) || parts.contains(Part.COMMANDS)) {
            measureLoad(report);
        }
        if (parts.remove(Part.SCALE)) {
            try (SimulatedCluster cluster = new SimulatedCluster(3, AS_SHIPPED)) {
                new Scale(cluster, scale, report).measure();
            }
        }
        if (parts.remove(Part.UPGRADE)) {
            try (Cluster cluster = Cluster.ofNodes(4)
                    .withKafka()
                    .serverEnvironment(AS_SHIPPED)
                    .agentFlags(Releases::flags)
                    .start()) {
                UpgradePauses.measure(cluster, upgradeVolumes, report);
            }
        }
        if (parts.contains(Part.CLONES) || parts.contains(Part.SNAPSHOTS)) {
            try (Cluster cluster = Cluster.ofNodes(4)
                    .capacity(SnapshotPauses.LARGE)
                    .serverEnvironment(AS_SHIPPED)
                    .start()) {
                cluster.set("minFreePercent", 0);
                if (parts.remove(Part.SNAPSHOTS)) {
                    new SnapshotPauses(cluster).measure(report);
                }
                if (parts.remove(Part.CLONES)) {
                    new CopySpeed(cluster, Size.mebibytes(copyMiB)).measure(report);
                }
            }
        }
        if (parts.remove(Part.CATCHUP)) {
            Size size = Size.mebibytes(catchUpMiB);
            try (Cluster cluster = Cluster.ofNodes(3)
                    .capacity(size.plus(size))
                    .serverEnvironment(AS_SHIPPED)
                    .start()) {
                cluster.set("minFreePercent", 0);
                new CatchUpSpeed(cluster, size).measure(report);
            }
        }
        if (parts.remove(Part.BACKUPS)) {
            measureBackups(report);
        }
        if (parts.remove(Part.IO)) {
            IoSpeed.measure(false, ioSeconds, report);
        }
        if (parts.remove(Part.TLS)) {
            IoSpeed.measure(true, ioSeconds, report);
        }
        if (parts.remove(Part.CLI)) {
            CommandTime.measure(report);
        }
        if (parts.remove(Part.MEMBERSHIP)) {
            MembershipTimes.measure(joins, AS_SHIPPED, report);
        }
        if (parts.remove(Part.FAILOVER)) {
            Failovers.measure(failovers, AS_SHIPPED, report);
        }
        if (parts.remove(Part.AUDIT)) {
            try (Cluster cluster =
                    Cluster.ofNodes(3).withKafka().serverEnvironment(AS_SHIPPED).start()) {
                new AuditSpeed(cluster, report).measure(auditEvents);
            }
        }
        if (parts.remove(Part.CONSOLE)) {
            try (Cluster cluster =
                    Cluster.ofNodes(2).proxied().serverEnvironment(AS_SHIPPED).start()) {
                new ConsoleSpeed(cluster).measure(consoleVolumes, report);
            }
        }
        if (!parts.isEmpty()) {
            measureOneCluster(report);
        }
    }

    private void measureBackups(Report report) {
        if (!Executables.onPath("restic")) {
            report.skipped("backups", "Their baseline needs Debian's restic.");
            return;
        }
        Size size = Size.mebibytes(backupMiB);
        try (S3Server s3 = new S3Server();
                Cluster cluster = Cluster.ofNodes(backupReplicas)
                        .capacity(size.percent(500))
                        .serverEnvironment(AS_SHIPPED)
                        .start()) {
            cluster.set("minFreePercent", 0);
            new BackupSpeed(cluster, s3, size, backupReplicas).measure(report);
        }
    }

    private void measureLoad(Report report) throws IOException, SQLException {
        Creates creates = new Creates(load);
        Optional<Creates.Figures> ours;
        try (SimulatedCluster cluster = new SimulatedCluster(load.nodes, AS_SHIPPED)) {
            ours = parts.remove(Part.CREATES) ? Optional.of(creates.ofHoldfast(cluster)) : Optional.empty();
            if (parts.remove(Part.COMMANDS)) {
                CommandRate.measure(cluster, load, report);
            }
        }
        ours.ifPresent(figures -> creates.compare(figures, report));
    }

    private void measureOneCluster(Report report) throws IOException {
        try (Cluster cluster = Cluster.ofNodes(4)
                .withKafka()
                .capacity(new Size(3 * RebuildSpeed.SPARSE.bytes()))
                .serverEnvironment(AS_SHIPPED)
                .start()) {
            cluster.server().awaitReady();
            cluster.set("minFreePercent", 0);
            if (parts.contains(Part.ATTACH)) {
                new AttachTime(cluster).measure(report);
            }

            if (parts.contains(Part.REBUILD)) {
                new RebuildSpeed(cluster, rebuildMiB, rebuilds).measure(report);
            }

            if (parts.contains(Part.SCRUB)) {
                new ScrubSpeed(cluster, Size.mebibytes(rebuildMiB), rebuilds).measure(report);
            }
            if (parts.contains(Part.MOUNT)) {
                new MountSpeed(cluster, ioSeconds).measure(report);
            }
            if (parts.contains(Part.PAUSES)) {
                new Pauses(cluster).measure(report);
            }
            report.atMost(
                    "server's peak memory, with Kafka", cluster.server().peakResidentBytes() / MEGABYTE, 700, "MB", "");
            long agent = cluster.nodes().stream()
                    .mapToLong(node -> node.agent().peakResidentBytes())
                    .max()
                    .orElseThrow();
            report.atMost("largest agent's peak memory", agent / MEGABYTE, 120, "MB", "");
            if (parts.contains(Part.CLAIMS)) {
                new Claims(cluster, claimRounds).measure(report);
            }
            if (parts.contains(Part.CROWD)) {
                new Crowd(cluster).measure(crowdVolumes, report);
            }
        }
    }
}
