package dev.holdfast.server.runtime.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.host.process.DaemonThreads;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/** One run of the embedded broker. It has a JVM of its own, because Kafka halts the one that it is in when a disk fails. */
final class BrokerProcess {
    private static final Logger LOG = Logger.getLogger(BrokerProcess.class);
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(30);

    private final Process process;
    private final CompletableFuture<Boolean> ready = new CompletableFuture<>();
    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private volatile String lastError = "";

    BrokerProcess(Path directory, int port) throws IOException {
        Path jar = Path.of(System.getProperty("java.class.path")).toAbsolutePath();
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin/java").toString(),
                        "-Xms48m",
                        "-Xmx384m",
                        "-Xmn24m",
                        "-XX:MetaspaceSize=96m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:-UsePerfData",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-Djava.util.logging.manager=org.jboss.logmanager.LogManager",
                        "-cp",
                        jar.resolveSibling("app") + "/*:" + jar.resolveSibling("lib/main") + "/*:"
                                + jar.resolveSibling("lib/boot") + "/*",
                        BrokerMain.class.getName(),
                        directory.toString(),
                        Integer.toString(port))
                .redirectErrorStream(true)
                .start();
        DaemonThreads.executor("holdfast-broker-output").execute(this::read);
    }

    /** False if it has ended, or is still starting after that time. */
    boolean awaitReady(Duration timeout) {
        return ready.completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /** Returns its exit status. */
    int awaitExit() {
        return status.join();
    }

    boolean isAlive() {
        return !status.isDone();
    }

    /** Empty if it has printed none. */
    String lastError() {
        return lastError;
    }

    /** By its handle, which leaves the pipes open. */
    void kill() {
        process.toHandle().destroyForcibly();
    }

    /** A clean stop spares the next start the checking of each partition. */
    void stop() {
        if (ready.getNow(false)) {
            process.toHandle().destroy();
            linger();
        }
        kill();
        linger();
    }

    private void linger() {
        status.copy()
                .completeOnTimeout(0, STOP_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private void read() {
        try (BufferedReader output = process.inputReader(UTF_8)) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                if (line.equals(BrokerMain.READY)) {
                    ready.complete(true);
                } else {
                    lastError = line;
                    LOG.warnf("Kafka: %s", line);
                }
            }
        } catch (IOException e) {
            kill();
        }
        status.complete(process.onExit().join().exitValue());
        ready.complete(false);
    }
}
