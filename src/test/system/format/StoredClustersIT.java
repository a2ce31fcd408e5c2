package system.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.audit.VerifyRequest;
import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.http.AttachRequest;
import dev.holdfast.api.http.ClusterInfo;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.KeysInfo;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeRequest;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import system.harness.Await;
import system.harness.Database;
import system.harness.Ports;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.Server;

/** A cluster that each format's release has stored opens whole. Another server lends its PostgreSQL. */
final class StoredClustersIT {
    private static final ChangeOptions WAIT = ChangeOptions.waiting(Await.PATIENCE);

    @AutoClose
    private static final Sandbox SHARED = new Sandbox();

    private static final Server LENDER = new Server(SHARED, "lender", Server.NO_KAFKA, Map.of());

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    @BeforeAll
    static void start() {
        LENDER.start();
    }

    /** Up to the one that this build writes, so that a new format fails here until it has its fixture. */
    static IntStream formats() {
        assertThat(LENDER.database().column("select max(format) from stored_format"))
                .containsExactly(Integer.toString(StoredSamples.LATEST_FORMAT));
        return IntStream.rangeClosed(StoredSamples.FIRST_FORMAT, StoredSamples.LATEST_FORMAT);
    }

    @ParameterizedTest
    @MethodSource("formats")
    void itsVolumesReadBackAndItsSagasInFlightEnd(int format) throws SQLException {
        unpack(format);
        Database database = create("format_" + format);
        sandbox.start(
                        "restore",
                        List.of("psql", "--set=ON_ERROR_STOP=1", "--file=database.sql", database.uri()),
                        database.environment())
                .succeed();
        List<String> hashes =
                database.column("select encode(hash, 'hex') from events where position is not null order by position");
        assertThat(database.column("select saga_id from sagas")).hasSize(2);
        Server server = new Server(sandbox, "server", Server.NO_KAFKA, environmentFor(database));
        agent("node-1", server);
        agent("node-2", server);
        server.start();
        HoldfastClient api = server.api();

        Await.until(
                "the rebuild and the delete to end",
                api::volumes,
                volumes ->
                        volumes.size() == 2 && volumes.stream().allMatch(volume -> volume.health() == Health.HEALTHY));
        for (String name : List.of("kept", "rebuilding")) {
            read(api, new VolumeName(name), MakeFixture.READ);
        }
        VolumeName kept = new VolumeName("kept");
        read(api, kept, "read -P 43" + MakeFixture.SINCE_SNAPSHOT);
        VolumeName restored = new VolumeName("restored");
        succeeded(api.createVolume(
                restored, new VolumeRequest(null, 1, null, null, SourceRequest.of(kept, MakeFixture.SNAPSHOT)), WAIT));
        read(api, restored, MakeFixture.READ);
        read(api, restored, "read -P 0" + MakeFixture.SINCE_SNAPSHOT);
        assertThat(api.audit()
                        .verify(new VerifyRequest(List.of()), progress -> {})
                        .breaches())
                .as("how the migrated views differ from a replay")
                .isEmpty();
        assertThat(api.events(null)).extracting(EventInfo::hash).startsWith(hashes.toArray(String[]::new));
        assertThat(api.cluster().status().members())
                .extracting(ClusterInfo.MemberInfo::voter)
                .containsExactly(true, true);
        NodeInfo node = api.node(new NodeName("node-1"));
        assertThat(api.cluster()
                        .cordon(
                                node.name(),
                                true,
                                ChangeOptions.waiting(Await.PATIENCE).pinnedTo(node.id(), node.revision()))
                        .state())
                .isEqualTo(OperationState.SUCCEEDED);

        Await.until(
                "any shared key to be rotated away", () -> api.cluster().keys().state() == KeysInfo.State.CURRENT);
        assertThat(database.column("select count(nbd_key) from security")).containsExactly("0");
        assertThat(sandbox.root().resolve("node-1/nbd-tls/keys.psk"))
                .content()
                .hasLineCount(2)
                .doesNotContain("holdfast:");
    }

    @ParameterizedTest
    @CsvSource({
        "1, events, Use an empty database",
        "2, stored_format, Use an empty database",
        "999, stored_format, Run version 7.0.0 or later"
    })
    void anUnreadableFormatIsRefusedBeforeAnythingIsTouched(int format, String table, String remedy)
            throws SQLException {
        Database database = create("refused_" + format);
        execute(database, "create table " + table + " as select " + format + " as format, '7.0.0' as since_version");

        Program server = sandbox.start(
                "server",
                Sandbox.holdfast(
                        "server",
                        "--data-dir",
                        "server",
                        "--port",
                        Ports.free(),
                        "--kafka-bootstrap",
                        Ports.LOOPBACK + ":" + Ports.free()),
                environmentFor(database));

        assertThat(server.awaitExit()).isEqualTo(2);
        assertThat(server.output().lines()).singleElement().asString().contains("has format " + format + ",", remedy);
        assertThat(database.column("select tablename from pg_tables where schemaname = 'public'"))
                .containsExactly(table);
    }

    @Test
    void strimzi10722_disksOfAnotherClusterAreNeitherWipedNorAdopted() {
        unpack(StoredSamples.FIRST_FORMAT);
        String before = checksums();

        Program agent = agent("node-1", LENDER);

        assertThat(agent.awaitExit()).isEqualTo(2);
        assertThat(agent.output())
                .contains("would not accept this data directory")
                .containsPattern("of cluster cl-");
        assertThat(LENDER.api().nodes()).isEmpty();
        assertThat(checksums()).contains("layer-0.qcow2").isEqualTo(before);
    }

    private void read(HoldfastClient api, VolumeName name, String command) {
        if (api.volume(name).attachment() == null) {
            succeeded(api.attach(name, new AttachRequest(new NodeName("node-2"), null), WAIT));
        }
        sandbox.run(
                "qemu-io",
                "-f",
                "raw",
                "-c",
                command,
                api.volume(name).attachment().uri());
    }

    private static void succeeded(OperationInfo operation) {
        assertThat(operation.state()).as("%s", operation).isEqualTo(OperationState.SUCCEEDED);
    }

    /** Without the copies of state files, which an agent writes at every start. */
    private String checksums() {
        return sandbox.run(
                "sh",
                "-c",
                "sha256sum node-1/disks/*/disk.json node-1/disks/*/replicas/*/* | grep -v '[.]json[.]copy$'");
    }

    private void unpack(int format) {
        sandbox.run(
                "tar",
                "--extract",
                "--no-same-owner",
                "--file",
                Path.of(System.getProperty("holdfast.root"), "src/test/resources/format-" + format, "cluster.tar.gz"));
    }

    private Program agent(String name, Server server) {
        return sandbox.start(
                name,
                Sandbox.holdfast("agent", "--name", name, "--data-dir", name, "--server", server.url()),
                Map.of());
    }

    private static Map<String, String> environmentFor(Database database) {
        return Map.of("HOLDFAST_DATABASE_URL", database.url(), "HOLDFAST_DATABASE_PASSWORD", database.password());
    }

    private static Database create(String name) throws SQLException {
        execute(LENDER.database(), "create database " + name);
        return new Database(LENDER.database().port(), name, LENDER.database().password());
    }

    private static void execute(Database database, String sql) throws SQLException {
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
