package system.failures;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.ClusterClient;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.node.NodeState;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.Ledger;
import system.harness.LongRun;
import system.harness.Node;
import system.harness.Program;
import system.harness.SharedCluster;
import system.harness.Unchecked;
import system.harness.VerifyingWriter;
import system.harness.Volume;
import system.kubernetes.Host;
import system.servers.Postgres;

/** Nodes are patched one after another, while their volumes are in use. */
public final class MaintenanceCases {
    private static final Size SIZE = Size.mebibytes(8);

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.FOUR_NODES;

    private final Cluster cluster = SHARED.get();
    private final ClusterClient api = cluster.api().cluster();

    @Test
    void ofTwoNodesThatShareAVolumeOneWaitsUntilTheOtherIsBackAndWhole() {
        cluster.set("replenishAfterSeconds", 0);
        Volume data = cluster.createVolume("data", SIZE, 3);
        List<Node> holders = data.holders();
        Ledger ledger = Ledger.filled(data.attach(holders.get(0)), SIZE);
        Program dryRun = cluster.cli("node", "maintenance", holders.get(0), "--dry-run");
        assertThat(dryRun.awaitExit()).isEqualTo(4);
        assertThat(dryRun.output()).contains("data to be detached or moved");
        assertThat(Cluster.refusalOf(() ->
                        api.startMaintenance(holders.get(1).name(), List.of(new VolumeName("typo")), Cluster.WAIT)))
                .isEqualTo("volume-not-found");

        OperationInfo asked = api.startMaintenance(holders.get(1).name(), List.of(), ChangeOptions.NO_WAIT);
        OperationInfo askedToo = api.startMaintenance(holders.get(2).name(), List.of(), ChangeOptions.NO_WAIT);
        Node first = Await.present(
                "a node to be let go",
                () -> holders.stream().filter(this::isInMaintenance).findFirst());
        OperationInfo waiting = first.equals(holders.get(1)) ? askedToo : asked;
        Node second = cluster.node(new NodeName(waiting.target()));
        Await.until(
                "the other to wait for it",
                () -> cluster.api().operation(waiting.id(), Duration.ZERO).waitingOn(),
                words -> String.valueOf(words).contains("the maintenance of " + first));
        assertThat(cluster.cli("node", "list").succeed()).containsPattern(first + " +maintenance");
        assertThat(Cluster.refusalOf(() -> data.move(first))).isEqualTo("node-leaving");
        assertThat(Cluster.refusalOf(() -> api.drain(first.name(), Cluster.WAIT)))
                .isEqualTo("node-leaving");
        Volume other = cluster.createVolume("other", SIZE, 3);
        assertThat(other.holders()).doesNotContain(first);

        try (VerifyingWriter writer = VerifyingWriter.start(data.uri(), ledger)) {
            first.powerOff();
            cluster.awaitReachable(first, false);
            data.awaitWaitingOn("in maintenance");
            writer.awaitProgress();
            assertThat(data.operations(OperationKind.REBUILD)).isEmpty();
            assertThat(isInMaintenance(second)).isFalse();

            first.start();
            cluster.succeed(waiting);
            assertThat(data.holders()).hasSize(3);
            assertThat(isInMaintenance(first)).isFalse();
        }
        cluster.cli("node", "maintenance", second, "--end", "--reason", "no reboot needed")
                .succeed();

        assertThat(isInMaintenance(second)).isFalse();
        assertThat(cluster.cli("why", "node", second).succeed())
                .contains(
                        "asked to take " + second + " into maintenance",
                        "no reboot needed",
                        "The maintenance succeeded.");
        data.detach();
        data.assertReplicasHold(ledger, 3);
    }

    /** The steps of docs/guides/patch-a-node.md. A second volume is written beside PostgreSQL. */
    @Test
    @LongRun
    void fourNodesArePatchedInTurnUnderPostgres() throws IOException {
        cluster.set("replenishAfterSeconds", 5);
        Volume db = cluster.createVolume("db", Size.mebibytes(512), 3);
        Volume other = cluster.createVolume("other", SIZE, 3);
        Ledger ledger = Ledger.filled(other.attach(cluster.node(1)), SIZE);
        List<ReplicaId> replicas = replicasOf(db, other);
        Path directory = Files.createDirectories(cluster.sandbox().root().resolve("db"));
        List<String> committed = Collections.synchronizedList(new ArrayList<>());

        try (Host host = new Host(cluster)) {
            host.holdfast("volume", "mount", "db", directory, "--node", "node-1")
                    .succeed();
            Postgres postgres = Postgres.primary(cluster.sandbox(), host.inside(), directory.resolve("data"));
            postgres.execute("create table orders (id int primary key, filling text)");
            try (VerifyingWriter writer = VerifyingWriter.start(other.uri(), ledger)) {
                List.of(2, 3, 4).forEach(number -> patch(cluster.node(number), postgres, committed, writer));
            }

            assertThat(api.maintenancePlan(cluster.node(1).name(), List.of()).canGoDown())
                    .isFalse();
            postgres.stop();
            host.holdfast("volume", "unmount", "db").succeed();
            other.detach();
            host.holdfast("volume", "mount", "db", directory, "--node", "node-2")
                    .succeed();
            postgres.start();
            try (VerifyingWriter writer = VerifyingWriter.start(other.attach(cluster.node(2)), ledger)) {
                patch(cluster.node(1), postgres, committed, writer);
            }

            // From the replicas, and not from a cache.
            postgres.stop();
            host.holdfast("volume", "unmount", "db").succeed();
            db.assertReplicasIdentical();
            host.holdfast("volume", "mount", "db", directory, "--node", "node-3")
                    .succeed();
            assertThat(postgres.start()
                            .database()
                            .column("select id from orders where filling = repeat(md5(id::text), 50) order by id"))
                    .isEqualTo(committed);
            postgres.stop();
            host.holdfast("volume", "unmount", "db").succeed();
        }

        other.detach();
        other.assertReplicasHold(ledger, 3);
        assertThat(replicasOf(db, other)).as("none was replaced").containsExactlyInAnyOrderElementsOf(replicas);
        assertThat(db.events("replica.rejoined")).hasSizeGreaterThanOrEqualTo(3);
    }

    /** Rows are committed all the while, and no commit may fail. */
    private void patch(Node node, Postgres postgres, List<String> committed, VerifyingWriter writer) {
        AtomicBoolean patched = new AtomicBoolean();
        CompletableFuture<Void> client = CompletableFuture.runAsync(() -> Unchecked.run(() -> {
            try (Connection connection = postgres.database().connect();
                    Statement statement = connection.createStatement()) {
                while (!patched.get()) {
                    int id = committed.size();
                    statement.execute("insert into orders values (" + id + ", repeat(md5('" + id + "'), 50))");
                    committed.add(Integer.toString(id));
                }
            }
        }));
        try {
            cluster.cli("node", "maintenance", node).succeed();
            node.powerOff();
            cluster.awaitReachable(node, false);
            int before = committed.size();
            Await.until("commits without " + node, () -> client.isDone() || committed.size() > before + 100);
            writer.awaitProgress();
            node.start();
            Await.until("the maintenance to end by itself", () -> !isInMaintenance(node));
            assertThat(cluster.api().volumes()).allMatch(volume -> volume.health() == Health.HEALTHY);
            cluster.cli("node", "maintenance", node, "--end").succeed();
        } finally {
            patched.set(true);
        }
        client.join();
    }

    private static List<ReplicaId> replicasOf(Volume... volumes) {
        return Stream.of(volumes)
                .flatMap(volume -> volume.info().replicas().stream())
                .map(VolumeInfo.ReplicaInfo::id)
                .toList();
    }

    private boolean isInMaintenance(Node node) {
        return cluster.info(node).state() == NodeState.MAINTENANCE;
    }
}
