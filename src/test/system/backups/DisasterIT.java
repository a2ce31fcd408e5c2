package system.backups;

import static org.assertj.core.api.Assertions.assertThat;
import static system.backups.Backups.awaitWorkers;

import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.TargetRequest;
import dev.holdfast.commands.backup.BackupState;
import dev.holdfast.commands.operation.OperationState;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import system.harness.Cluster;
import system.harness.LongRun;
import system.harness.Node;
import system.harness.Program;
import system.harness.S3Server;
import system.harness.Unchecked;
import system.kubernetes.Host;
import system.servers.Postgres;
import system.snapshots.Content;

/** A database outlives its whole cluster. */
final class DisasterIT {
    private static final String COMMITTED = "select count(*) from pgbench_history";

    @Test
    @LongRun
    void postgresUnderLoadIsRestoredAndPromotedInAnotherCluster() {
        try (S3Server s3 = new S3Server();
                Cluster second = Cluster.ofNodes(2).start()) {
            TargetRequest place = Backups.in(s3, s3.endpoint());
            Backups there = Backups.add(second, "old-site", place);
            long committed;
            try (Cluster first = Cluster.ofNodes(3).start();
                    Host host = new Host(first)) {
                Backups here = Backups.add(first, "s3", place);
                first.cli("volume", "create", "db", "--size", "512Mi", "--label", "tier=gold")
                        .succeed();
                Postgres postgres = Postgres.primary(first.sandbox(), host.inside(), mount(first, host, "db"));
                // The harness has initdb skip this, and a backup holds what a power cut would leave.
                first.sandbox()
                        .run(host.inside("sync", "--file-system", postgres.directory())
                                .toArray());
                postgres.client("pgbench", "--initialize", "--scale=2").succeed();
                Program load = postgres.client("pgbench", "--client=2", "--rate=50", "--time=3600");
                first.cli(
                                "schedule",
                                "set",
                                "often",
                                "-l",
                                "tier=gold",
                                "--every",
                                "10s",
                                "--keep",
                                "2",
                                "--target",
                                "s3")
                        .succeed();

                BackupInfo oldest = awaitWorkers("a backup", () -> ready(there).findFirst(), Optional::isPresent)
                        .orElseThrow();
                OperationInfo restore = there.beginRestore(oldest, "standby", 2, true);
                second.succeed(awaitWorkers(
                        "the standby's restore",
                        () -> second.api().operation(restore.id(), Duration.ofSeconds(5)),
                        operation -> operation.state() != OperationState.RUNNING));
                committed = count(postgres, COMMITTED);
                Instant counted = Instant.now();
                awaitWorkers(
                        "the standby to follow a later backup",
                        second.volume("standby")::info,
                        volume -> volume.standby().takenAt().isAfter(counted.plusSeconds(10)));
                awaitWorkers(
                        "the oldest backup to be pruned",
                        here::list,
                        backups -> backups.stream().noneMatch(each -> each.id().equals(oldest.id())));
                load.requireAlive();
                assertThat(committed).isPositive();
                first.server().kill();
                load.kill();
                postgres.crash();

                first.nodes().forEach(Node::powerOff);
            }

            second.cli("volume", "promote", "standby").succeed();
            second.cli("backup", "restore", "db", "db", "--replicas", "2").succeed();
            assertThat(second.volume("db").info().labels()).isEqualTo(Map.of("tier", "gold"));
            second.volume("standby").await("to have no snapshot left", volume -> volume.snapshotCount() == 0);
            assertThat(new Content(second.volume("standby")).onReplicas())
                    .isEqualTo(new Content(second.volume("db")).onReplicas());
            try (Host host = new Host(second)) {
                Postgres postgres = Postgres.at(second.sandbox(), host.inside(), mount(second, host, "db"))
                        .start();
                postgres.client("pg_amcheck", "--install-missing", "--heapallindexed", "--parent-check")
                        .succeed();
                assertThat(count(postgres, COMMITTED)).isGreaterThanOrEqualTo(committed);
                assertThat(count(postgres, "select sum(abalance) from pgbench_accounts"))
                        .isEqualTo(count(postgres, "select sum(delta) from pgbench_history"));
                postgres.stop();
                host.holdfast("volume", "unmount", "db").succeed();
            }
        }
    }

    private static Stream<BackupInfo> ready(Backups target) {
        return target.list().stream().filter(backup -> backup.state() == BackupState.READY);
    }

    /** Returns the place for PostgreSQL's data. */
    private static Path mount(Cluster cluster, Host host, String volume) {
        Path directory = Unchecked.get(
                () -> Files.createDirectories(cluster.sandbox().root().resolve(volume)));
        host.holdfast("volume", "mount", volume, directory, "--node", "node-1").succeed();
        return directory.resolve("data");
    }

    private static long count(Postgres postgres, String query) {
        return Long.parseLong(postgres.database().column(query).get(0));
    }
}
