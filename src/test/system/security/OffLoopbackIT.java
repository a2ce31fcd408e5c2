package system.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.holdfast.commands.value.Size;
import dev.holdfast.host.tls.Pin;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import system.harness.Await;
import system.harness.Database;
import system.harness.FileTree;
import system.harness.Ledger;
import system.harness.LongRun;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.Server;
import system.harness.Unchecked;
import system.harness.VerifyingWriter;

/** The defaults on addresses that are not loopback's, in a network namespace of the test's own, by the command line alone. */
@LongRun
final class OffLoopbackIT {
    private static final String HOST = "10.74.81.1";
    private static final String FIRST = "https://" + HOST + ":7000";
    private static final String PLAIN = "http://" + HOST + ":7480";
    private static final String SECURE = "https://" + HOST + ":7443";

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    private final Map<String, Program> running = new HashMap<>();
    private List<String> enter = List.of();
    private Map<String, String> environment = new HashMap<>();

    /** The new cluster's server also lends its PostgreSQL. */
    @BeforeEach
    void startANewCluster() {
        assumeTrue(
                sandbox.start(List.of("unshare", "--net", "true")).awaitExit() == 0,
                "It takes the right to make a network namespace.");
        Program holder = sandbox.start(List.of(
                "unshare",
                "--net",
                "sh",
                "-ec",
                "ip link set lo up; ip address add " + HOST + "/24 dev lo; echo ready; exec sleep infinity"));
        Await.until("the namespace", () -> holder.output().contains("ready"));
        enter = List.of("nsenter", "--net=/proc/" + holder.process().pid() + "/ns/net");
        server("first", FIRST, "--port=7000");
    }

    @Test
    void aNewClusterEncryptsEverythingAndItsAuthorityOutlivesAServerAndTheDatabase() {
        assertThat(run("first", "http://" + HOST + ":7000", "whoami", "--retry-for=0s")
                        .output())
                .contains("https://");
        agents("first", FIRST);
        cli("first", FIRST, "volume", "create", "data", "--size=8Mi", "--replicas=2");
        Ledger.filled(attach("first", FIRST, "data"), Size.mebibytes(8)).assertIntact(uri("first", FIRST, "data"));
        assertThat(lastExport("first", FIRST, "data")).contains("\"tls\":true");

        useDatabase("postgres");
        server("second", SECURE, "--port=7443");
        assertThat(cli("first", SECURE, "volume", "list")).contains("data");

        running.get("second").terminate();
        psql("postgres", "--command=create database empty");
        useDatabase("empty");
        String token = token("second");
        server("second", SECURE, "--port=7443");
        assertThat(token("second")).isEqualTo(token).contains(".ca-");
    }

    @Test
    void aPlainClusterMovesToTlsAndNoStepStopsAWriter() {
        psql("postgres", "--command=create database plain");
        useDatabase("plain");
        server("plain", PLAIN, "--tls=off");
        assertThat(running.get("plain").output()).contains("plain HTTP");
        agents("plain", PLAIN);
        cli("plain", PLAIN, "volume", "create", "kept", "--size=4Mi", "--replicas=2");
        String uri = attach("plain", PLAIN, "kept");
        Ledger ledger = Ledger.filled(uri, Size.mebibytes(1));

        try (VerifyingWriter writer = VerifyingWriter.start(uri, ledger)) {
            server("plain", SECURE, "--tls-port=7443", "--tls=off");
            assertThat(run("plain", PLAIN, "whoami").output()).contains("not sent in the clear");
            assertThat(whoamiInTheClear().succeed()).contains("admin");
            agent("plain", SECURE, 1);
            Await.until(
                    "node-1 to wait for node-2",
                    () -> running.get("node-1").output().contains("first: node-2."));
            writer.awaitProgress();
            agent("plain", SECURE, 2);
            Await.until(
                    "both nodes to serve by TLS",
                    () -> Stream.of("node-1", "node-2")
                            .allMatch(node -> FileTree.text(sandbox.root().resolve(node + "/replica-server.json"))
                                    .contains("\"tls\":true")));
            server("plain", SECURE, "--tls-port=7443", "--tls=on");
            writer.awaitProgress();
        }

        assertThat(whoamiInTheClear().awaitExit()).isEqualTo(5);
        assertThat(lastExport("plain", SECURE, "kept")).doesNotContain("\"tls\":true");
        cli("plain", SECURE, "volume", "detach", "kept");
        ledger.assertIntact(attach("plain", SECURE, "kept"));
        assertThat(lastExport("plain", SECURE, "kept")).contains("\"tls\":true");
        assertThat(cli("plain", SECURE, "volume", "get", "kept")).contains("healthy");
    }

    private void server(String name, String url, String... flags) {
        List<String> command = new ArrayList<>(
                Sandbox.holdfast("server", "--data-dir", name, "--host", HOST, "--kafka-bootstrap=127.0.0.1:9"));
        command.addAll(List.of(flags));
        Map<String, String> variables = new HashMap<>(environment);
        variables.put("HOLDFAST_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
        Program server = restart(name, command, variables);
        Await.until(name + " to answer", () -> {
            server.requireAlive();
            return inside(List.of("curl", "-sk", "--noproxy", "*", url + "/q/health/live"), Map.of())
                            .awaitExit()
                    == 0;
        });
    }

    private void agents(String server, String url) {
        agent(server, url, 1);
        agent(server, url, 2);
        Await.until(
                "the agents",
                () -> Stream.of("node-1", "node-2")
                        .allMatch(node -> running.get(node).output().contains("is ready")));
    }

    private void agent(String server, String url, int number) {
        String name = "node-" + number;
        String join = cli(server, url, "node", "token").lines().findFirst().orElseThrow();
        Unchecked.run(() -> Files.writeString(sandbox.root().resolve(name + ".token"), join));
        restart(
                name,
                Sandbox.holdfast(
                        "agent",
                        "--name",
                        name,
                        "--data-dir",
                        name,
                        "--server",
                        url,
                        "--address",
                        HOST,
                        "--nbd-port",
                        7100 + 10 * number,
                        "--join-file",
                        name + ".token"),
                Map.of());
    }

    private Program restart(String name, List<String> command, Map<String, String> variables) {
        Optional.ofNullable(running.get(name)).ifPresent(Program::terminate);
        running.put(
                name,
                sandbox.start(
                        name, Stream.concat(enter.stream(), command.stream()).toList(), variables));
        return running.get(name);
    }

    private String attach(String server, String url, String volume) {
        cli(server, url, "volume", "attach", volume, "--node=node-2");
        return uri(server, url, volume);
    }

    private String uri(String server, String url, String volume) {
        return cli(server, url, "volume", "uri", volume).strip();
    }

    private String lastExport(String server, String url, String volume) {
        return cli(server, url, "events", "--volume", volume, "-o", "json")
                .lines()
                .filter(line -> line.contains("engine.replica-exported"))
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    private String cli(String server, String url, Object... arguments) {
        return run(
                        server,
                        url,
                        Stream.concat(Stream.of("--retry-for=2m"), Stream.of(arguments))
                                .toArray())
                .succeed();
    }

    private Program run(String server, String url, Object... arguments) {
        Program program =
                inside(Sandbox.holdfast(arguments), Map.of("HOLDFAST_URL", url, "HOLDFAST_TOKEN", token(server)));
        program.awaitExit();
        return program;
    }

    private Program whoamiInTheClear() {
        return inside(
                Sandbox.holdfast("whoami", "--retry-for=0s"),
                Map.of("HOLDFAST_URL", PLAIN, "HOLDFAST_TOKEN", Pin.secretOf(token("plain"))));
    }

    private String token(String server) {
        return FileTree.text(sandbox.root().resolve(server + "/admin.token")).strip();
    }

    private void useDatabase(String name) {
        environment = Map.of(
                "HOLDFAST_DATABASE_URL",
                database(name).url(),
                "HOLDFAST_DATABASE_PASSWORD",
                database(name).password());
    }

    private void psql(String name, String what) {
        inside(
                        List.of(
                                "psql",
                                "--set=ON_ERROR_STOP=1",
                                what,
                                database(name).uri()),
                        database(name).environment())
                .succeed();
    }

    private Database database(String name) {
        Database lent = new Server(sandbox, "first", List.of(), Map.of()).database();
        return new Database(lent.port(), name, lent.password());
    }

    private Program inside(List<String> command, Map<String, String> variables) {
        return sandbox.start(
                "run-" + System.nanoTime(),
                Stream.concat(enter.stream(), command.stream()).toList(),
                variables);
    }
}
