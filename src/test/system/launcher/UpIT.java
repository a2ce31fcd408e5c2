package system.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.value.Size;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import system.harness.Await;
import system.harness.Ledger;
import system.harness.LongRun;
import system.harness.NbdClient;
import system.harness.Pid;
import system.harness.PlainHttp;
import system.harness.Ports;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.Unchecked;
import system.harness.VerifyingWriter;

/** {@code holdfast up} and {@code holdfast demo}, as a user runs them. */
final class UpIT {
    private static final Size SIZE = Size.mebibytes(8);

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    private final Path data = sandbox.root().resolve("data");
    private final int port = Ports.free();
    private final int kafkaPort = Ports.free();

    @Test
    void theDemoPassesItsOwnChecksAndLeavesNothingBehind() {
        Program demo = sandbox.start(Sandbox.holdfast("demo"));

        assertThat(demo.awaitExit(Await.PATIENCE.multipliedBy(3)))
                .as(demo::output)
                .isZero();
        assertThat(demo.output()).contains("the rebuild ended compensated", "kcat");
        assertThat(sandbox.processes()).isEmpty();
    }

    @Test
    @LongRun
    void aLocalClusterRestartsWhatDiesAndCarriesOnAfterAKillAndAfterACleanStop() {
        Program up = up();
        holdfast("volume", "create", "data", "--size", "8MiB", "--replicas", "2");
        holdfast("volume", "attach", "data", "--node", "node-1");
        String uri = holdfast("volume", "uri", "data").strip();
        Ledger ledger = Ledger.filled(uri, SIZE);
        assertRefusedInOneLine("in use", "--data-dir", data, "--port", Ports.free(), "--kafka-port", Ports.free());
        assertRefusedInOneLine(
                "" + port, "--data-dir", sandbox.root().resolve("other"), "--port", port, "--kafka-port", Ports.free());

        try (VerifyingWriter writer = VerifyingWriter.start(uri, ledger)) {
            for (String file : List.of("server.pid", "nodes/node-1/agent.pid")) {
                Pid killed = pid(file);
                killed.kill();
                Await.present("a new " + file, () -> Pid.in(data.resolve(file)).filter(next -> !next.equals(killed)));
                writer.awaitProgress();
            }
            awaitReady(up);
            List<Pid> children =
                    List.of(pid("server.pid"), pid("nodes/node-1/agent.pid"), pid("nodes/node-2/agent.pid"));
            up.kill();
            children.forEach(Pid::awaitEnd);
            writer.awaitProgress();
            up = up();
            writer.awaitProgress();
        }

        assertThat(holdfast("node", "add")).contains("node-3 has joined");
        Pid leaver = pid("nodes/node-2/agent.pid");
        holdfast("node", "replace", "node-2", "--with", "node-3");
        leaver.awaitEnd();

        assertThat(up.terminate()).as(up::output).isZero();
        assertThat(sandbox.processes()).isEmpty();

        up();
        Await.until(
                "the volume to be served again",
                () -> Unchecked.get(() -> {
                    NbdClient.open(uri).close();
                    return true;
                }));
        ledger.assertIntact(uri);
        assertThat(holdfast("volume", "list")).contains("attached", "healthy");
        assertThat(holdfast("node", "list")).contains("node-1", "node-3").doesNotContain("node-2");
    }

    private Program up() {
        Program up = sandbox.start(Sandbox.holdfast(
                "up", "--no-install", "--data-dir", data, "--port", port, "--kafka-port", kafkaPort, "--nodes", 2));
        awaitReady(up);
        Await.until("up to say what to type", () -> up.output().contains("volume create"));
        return up;
    }

    private void awaitReady(Program up) {
        PlainHttp http = new PlainHttp(URI.create("http://" + Ports.LOOPBACK + ":" + port), Map.of());
        Await.until("the cluster to be ready", () -> {
            up.requireAlive();
            return http.get("/q/health/ready").status() == 200;
        });
    }

    private void assertRefusedInOneLine(String words, Object... flags) {
        Program refused = sandbox.start(Sandbox.holdfast(
                Stream.concat(Stream.of("up", "--no-install"), Stream.of(flags)).toArray()));
        assertThat(refused.awaitExit()).isEqualTo(2);
        assertThat(refused.output().lines()).singleElement().asString().contains(words);
    }

    private String holdfast(Object... arguments) {
        return sandbox.start(Sandbox.holdfast(arguments)).succeed();
    }

    private Pid pid(String file) {
        return Pid.in(data.resolve(file)).orElseThrow();
    }
}
