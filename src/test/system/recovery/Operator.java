package system.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.http.ControlPlaneBackupInfo;
import dev.holdfast.api.http.TargetRequest;
import dev.holdfast.api.recovery.RecoverRequest;
import dev.holdfast.api.recovery.RecoveryPlan;
import dev.holdfast.commands.backup.TargetUrl;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TargetName;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import system.backups.Backups;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Database;
import system.harness.FileTree;
import system.harness.Node;
import system.harness.Pid;
import system.harness.Ports;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.Unchecked;
import system.harness.Volume;

/** The commands of docs/guides/back-up-and-recover.md. */
record Operator(Cluster cluster) {
    String run(Object... arguments) {
        return cluster.cli(arguments).succeed();
    }

    String fail(int status, Object... arguments) {
        Program program = cluster.cli(arguments);
        assertThat(program.awaitExit()).as(program::output).isEqualTo(status);
        return program.output();
    }

    RecoveryPlan plan() {
        return cluster.api().recoveryPlan(new RecoverRequest(null, null, null, null, null));
    }

    RecoveryPlan awaitPlan() {
        return Await.until(
                "every node to report",
                this::plan,
                plan -> plan.obstacles().isEmpty()
                        && plan.nodes().size() == cluster.nodes().size());
    }

    Path export() {
        return Unchecked.get(() -> Files.writeString(fresh("export.jsonl"), run("audit", "export")));
    }

    /** In a new directory. */
    TargetRequest addTarget(String name) {
        Path place = Unchecked.get(() -> Files.createDirectory(fresh(name)));
        TargetRequest request =
                new TargetRequest(new TargetUrl("file://" + place), Backups.PASSPHRASE, null, null, null, null);
        Backups.add(cluster, name, request);
        return request;
    }

    void removeTarget(String name) {
        cluster.succeed(cluster.api().backups().removeTarget(new TargetName(name), true, Cluster.WAIT));
    }

    /** Runs the command with {@code --from-target}, and returns its output. */
    String fromTarget(int status, TargetRequest target, Object... command) {
        List<Object> words = new ArrayList<>(List.of(command));
        words.addAll(List.of("--from-target", target.url()));
        Map<String, String> environment = new HashMap<>(Map.of(
                "HOLDFAST_URL", cluster.server().url().toString(),
                "HOLDFAST_TOKEN", cluster.server().token(),
                "HOLDFAST_BACKUP_PASSPHRASE", target.passphrase()));
        if (target.endpoint() != null) {
            words.addAll(List.of("--endpoint", target.endpoint()));
            environment.put("AWS_ACCESS_KEY_ID", target.accessKey());
            environment.put("AWS_SECRET_ACCESS_KEY", target.secretKey());
        }
        Program program =
                cluster.sandbox().start("cli-" + System.nanoTime(), Sandbox.holdfast(words.toArray()), environment);
        assertThat(program.awaitExit()).as(program::output).isEqualTo(status);
        return program.output();
    }

    ControlPlaneBackupInfo logIn(String target) {
        return cluster.api().backups().target(new TargetName(target)).controlPlane();
    }

    void awaitLogIn(String target) {
        Await.until(
                target + " to hold the whole log",
                () -> logIn(target),
                copy -> copy.trouble() == null
                        && Long.valueOf(cluster.api().audit().digest().position())
                                .equals(copy.position()));
    }

    Path baseBackup() {
        Path backup = fresh("backup");
        postgres("pg_basebackup", "--checkpoint=fast", "--no-sync", "--pgdata=" + backup);
        return backup;
    }

    Path dump() {
        Path dump = fresh("dump");
        postgres("pg_dump", "--format=custom", "--file=" + dump, "postgres");
        return dump;
    }

    /** The embedded PostgreSQL outlives a killed server, and so stands for an external one. */
    void restore(Path dump, String... flags) {
        cluster.server().kill();
        load(dump);
        cluster.server().startForRecovery(flags);
    }

    /** As a switch to a standby that was behind. The server is frozen only so that it holds no lock. */
    void restoreUnderTheServer(Path dump) {
        Pid process = cluster.server().process();
        process.freeze();
        cluster.server()
                .database()
                .column(
                        "select pg_terminate_backend(pid) from pg_stat_activity where application_name like 'holdfast-%'");
        load(dump);
        process.thaw();
        process.awaitEnd();
    }

    private void load(Path dump) {
        postgres("pg_restore", "--clean", "--single-transaction", "--dbname=postgres", dump.toString());
    }

    /** By then every volume is adopted, and the event that ends the recovery waits for a lock. The server is started again. */
    void killServerWhileConfirming(RecoveryPlan plan) {
        Database database = cluster.server().database();
        Unchecked.run(() -> {
            try (Connection blocker = database.connect();
                    Statement statement = blocker.createStatement()) {
                blocker.setAutoCommit(false);
                statement.execute("lock table recovery_hold in exclusive mode");
                CompletableFuture<?> confirm = CompletableFuture.runAsync(
                        () -> cluster.server().http().send("POST", "/v1/recover", "{\"plan\": \"" + plan.id() + "\"}"));
                Await.until(
                        "the last step",
                        () -> !database.column(
                                        "select 1 from pg_stat_activity where wait_event_type = 'Lock' and query = 'delete from recovery_hold'")
                                .isEmpty());
                cluster.server().kill();
                assertThat(confirm).failsWithin(Await.PATIENCE);
            }
        });
        cluster.server().startForRecovery();
    }

    void lose(String... files) {
        Stream.of(files).map(cluster.server().directory()::resolve).forEach(FileTree::delete);
    }

    void renewJoinToken() {
        Unchecked.run(() -> Files.writeString(
                cluster.sandbox().root().resolve("join.token"),
                cluster.api().createJoinToken().token()));
    }

    /** A volume of one replica, on that node. */
    Volume createOn(Node node, String name, Size size) {
        cluster.nodes().stream().filter(other -> !other.equals(node)).forEach(other -> run("node", "cordon", other));
        Volume volume = cluster.createVolume(name, size, 1);
        cluster.nodes().stream().filter(other -> !other.equals(node)).forEach(other -> run("node", "uncordon", other));
        return volume;
    }

    private Path fresh(String name) {
        Path path = cluster.sandbox().root().resolve(name);
        FileTree.delete(path);
        return path;
    }

    private void postgres(String... command) {
        Database database = cluster.server().database();
        cluster.sandbox()
                .start(
                        "postgres-tools",
                        List.of(command),
                        Map.of(
                                "PGHOST",
                                Ports.LOOPBACK,
                                "PGPORT",
                                Integer.toString(database.port()),
                                "PGUSER",
                                Database.USER,
                                "PGPASSWORD",
                                database.password()))
                .succeed();
    }
}
