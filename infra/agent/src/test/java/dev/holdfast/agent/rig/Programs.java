package dev.holdfast.agent.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.agent.Main;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Runs the agent and the tools that a user would point at its volumes. */
public final class Programs {
    public static final Duration PATIENCE = Duration.ofSeconds(60);

    /** These programs have no class archive, and are soon gone. The system tests have the same classes verified. */
    static final List<String> QUICK_START =
            List.of("-XX:TieredStopAtLevel=1", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote");

    public record Exit(int code, String out, String err) {}

    private Programs() {}

    public static List<String> agent(String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms12m",
                "-Xmx48m",
                "-Xmn4m",
                "-Xss256k",
                "-XX:+UseSerialGC"));
        command.addAll(QUICK_START);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
        command.addAll(List.of(arguments));
        return command;
    }

    public static Exit run(String... command) {
        return run(new ProcessBuilder(command));
    }

    public static Exit run(ProcessBuilder builder) {
        builder.environment().keySet().removeAll(List.of("HOLDFAST_URL", "JAVA_TOOL_OPTIONS"));
        try {
            Process process = builder.start();
            try {
                answerOf(process.onExit());
                return new Exit(
                        process.exitValue(),
                        new String(process.getInputStream().readAllBytes(), UTF_8),
                        new String(process.getErrorStream().readAllBytes(), UTF_8));
            } finally {
                process.destroyForcibly();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void succeed(String... command) {
        Exit exit = run(command);
        assertThat(exit.code()).as("%s: %s", List.of(command), exit).isZero();
    }

    public static void signal(String signal, ProcessId process) {
        succeed("sh", "-c", "kill -" + signal + " " + process.pid());
    }

    public static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    public static <T> T answerOf(CompletableFuture<T> future) {
        return future.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    }

    public static ConditionFactory eventually() {
        return Awaitility.await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10));
    }
}
