package dev.holdfast.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.http.Page;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.StandIn.Answer;
import dev.holdfast.cli.local.ClusterRegistry;
import dev.holdfast.cli.local.RunningCluster;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ServerDiscoveryTest extends CliFixture {
    private static final Answer NO_NODES = Answer.ok(new Page<>(List.of(), null));

    @BeforeEach
    void forgetTheEnvironment() {
        environment.keySet().retainAll(Set.of("HOME"));
        server.on("GET /v1/nodes", NO_NODES);
    }

    private Path cluster(String directory, URI url, ProcessId up) throws IOException {
        Path root = home.resolve(directory);
        RunningCluster cluster = new RunningCluster(url, root.toString(), up);
        Files.write(Files.createDirectories(root.resolve("up")).resolve("running.json"), Json.write(cluster));
        Files.writeString(root.resolve("admin.token"), "token-of-" + root.getFileName() + "\n");
        new ClusterRegistry(context()).add(cluster);
        return root;
    }

    private String tokenSentBy(String line) {
        assertThat(run(line).err()).isEmpty();
        return server.requests.get(server.requests.size() - 1).header("Authorization");
    }

    @Test
    void theOnlyRunningClusterNeedsNoFlags() throws IOException {
        cluster("mine", server.url(), ProcessId.current());

        assertThat(tokenSentBy("node list")).isEqualTo("Bearer token-of-mine");
        assertThat(tokenSentBy("node list --url " + server.url() + "/")).isEqualTo("Bearer token-of-mine");
    }

    @Test
    void aFoundTokenGoesToNoOtherUrl() throws IOException {
        Path root = cluster("mine", server.url(), ProcessId.current());
        try (StandIn other = new StandIn()) {
            assertOneLine(run("node list --url " + other.url()), ExitCode.NOT_AUTHORISED, "HOLDFAST_TOKEN");
            assertOneLine(
                    run("node list --data-dir " + root + " --url " + other.url()),
                    ExitCode.NOT_AUTHORISED,
                    "--token-file");
            environment.put("HOLDFAST_URL", other.url().toString());
            assertOneLine(run("node list"), ExitCode.NOT_AUTHORISED, "HOLDFAST_TOKEN");

            assertThat(other.requests).isEmpty();
        }
    }

    @Test
    void aClusterWhosePidWasReusedIsNotRunning() throws IOException {
        ProcessId now = ProcessId.current();
        Path root = cluster("mine", server.url(), new ProcessId(now.pid(), now.startTicks() - 1, now.bootId()));

        assertOneLine(run("node list"), ExitCode.NO_SERVER, "holdfast up");
        assertOneLine(run("node list --data-dir " + root), ExitCode.NO_SERVER, "holdfast up --data-dir " + root);
        assertThat(server.requests).isEmpty();
    }

    @Test
    void ofSeveralClustersOnlyTheDefaultOneIsChosenUnasked() throws IOException {
        Path first = cluster("first", server.url(), ProcessId.current());
        Path second = cluster(
                "second",
                server.url(),
                ProcessId.of(ProcessHandle.current().parent().orElseThrow().pid())
                        .orElseThrow());

        assertOneLine(run("node list"), ExitCode.BAD_INPUT, "--data-dir " + first, "--data-dir " + second);
        assertThat(tokenSentBy("--data-dir " + second + " node list")).isEqualTo("Bearer token-of-second");

        cluster(".local/share/holdfast", server.url(), ProcessId.current());
        assertThat(tokenSentBy("node list")).isEqualTo("Bearer token-of-holdfast");
    }

    @Test
    void flagsBeatTheEnvironment() throws IOException {
        Path root = cluster("mine", server.url(), ProcessId.current());
        environment.put("HOLDFAST_TOKEN", "from-environment");

        assertThat(tokenSentBy("node list")).isEqualTo("Bearer from-environment");
        assertThat(tokenSentBy("node list --data-dir " + root)).isEqualTo("Bearer token-of-mine");
    }

    @Test
    void aTokenFileMayComeFromWindows() throws IOException {
        Path file = home.resolve("token");
        String line = "node list --url " + server.url() + " --token-file " + file;

        Files.writeString(file, (char) 0xFEFF + "abc\r\n", UTF_8);
        assertThat(tokenSentBy(line)).isEqualTo("Bearer abc");

        Files.writeString(file, "xyz\r\n", UTF_16);
        assertThat(tokenSentBy(line)).isEqualTo("Bearer xyz");
    }

    @Test
    void aBadTokenFileIsNamedButNotShown() throws IOException {
        Path file = home.resolve("token");
        String line = "node list --url " + server.url() + " --token-file " + file;
        assertOneLine(run(line), ExitCode.BAD_INPUT, file.toString(), "No such file");

        Files.writeString(file, "two\nsecrets\n");
        assertOneLine(run(line), ExitCode.BAD_INPUT, file.toString());
        assertThat(err.toString()).doesNotContain("secrets");
    }
}
