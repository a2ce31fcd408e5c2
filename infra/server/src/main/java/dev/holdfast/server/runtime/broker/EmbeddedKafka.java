package dev.holdfast.server.runtime.broker;

import dev.holdfast.host.process.DaemonThreads;
import dev.holdfast.server.settings.Ports;
import dev.holdfast.server.settings.StartupException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.utils.Utils;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a broker running beside the server, which never waits for it. A broker that ends or hangs is started again. If it
 * keeps failing on its files while an empty directory works, it goes on in that one, and the feed fills the topics again.
 */
public final class EmbeddedKafka {
    private static final Logger LOG = Logger.getLogger(EmbeddedKafka.class);
    private static final Duration PAUSE = Duration.ofSeconds(1);
    private static final int MOST_PAUSES = 30;
    private static final Duration HUNG = Duration.ofSeconds(30);
    private static final int FAILURES_BEFORE_NEW_FILES = 2;

    private final BrokerFiles files;
    private final int port;
    private final CompletableFuture<Boolean> firstAttempt = new CompletableFuture<>();

    // Shared with the feed, and guarded by this.
    private @Nullable BrokerProcess process;
    private @Nullable String trouble = "starting";
    private @Nullable Long failingSinceNanos;
    private boolean up;
    private boolean served;
    private boolean hung;
    private boolean stopped;

    // The supervising thread's own.
    private Duration startPatience = Duration.ofMinutes(2);
    private int pauses = 1;
    private int failures;
    private boolean emptyDirectoryFailed;
    private boolean replacedInVain;

    private EmbeddedKafka(Path directory, int port) {
        this.files = new BrokerFiles(directory);
        this.port = port;
    }

    public static EmbeddedKafka start(Path directory, int port) {
        EmbeddedKafka kafka = new EmbeddedKafka(directory, port);
        DaemonThreads.executor("holdfast-broker").execute(kafka::supervise);
        return kafka;
    }

    /** While this is false, whatever listens on the port is not this broker. */
    public synchronized boolean isUp() {
        return up;
    }

    /** What is wrong with it, as the end of "It is …". */
    public synchronized Optional<String> trouble() {
        return Optional.ofNullable(trouble);
    }

    /** Whether its first start has gone wrong. */
    public boolean failedToStart() {
        return !firstAttempt.getNow(true);
    }

    /** Returns once its first start has ended either way, or the timeout. */
    public void awaitFirstStart(Duration timeout) {
        firstAttempt
                .copy()
                .completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /** The feed has got through to it. */
    public synchronized void answered() {
        if (up) {
            served = true;
            trouble = null;
            failingSinceNanos = null;
        }
    }

    /** The feed has not. A broker that is killed for that checks its partitions as it starts, and cuts off what is torn. */
    public synchronized void failed(String why) {
        if (up && process != null) {
            trouble = "not answering: " + why;
            if (failingSinceNanos == null) {
                failingSinceNanos = System.nanoTime();
            } else if (System.nanoTime() - failingSinceNanos > HUNG.toNanos()) {
                hung = true;
                process.kill();
            }
        }
    }

    public void stop() {
        BrokerProcess last;
        synchronized (this) {
            stopped = true;
            last = process;
        }
        if (last != null) {
            last.stop();
        }
    }

    private synchronized boolean isStopped() {
        return stopped;
    }

    private void supervise() {
        while (!isStopped()) {
            try {
                Ports.requireFree(Ports.LOOPBACK, port, "--kafka-port");
                files.requireUsable();
                if (failures >= FAILURES_BEFORE_NEW_FILES && !replacedInVain) {
                    runOnNewFiles();
                } else {
                    BrokerProcess broker = launch(files.current());
                    serve(broker, awaitReady(broker));
                }
            } catch (StartupException e) {
                blocked(String.valueOf(e.getMessage()));
            } catch (IOException | RuntimeException e) {
                blocked("Cannot use " + files.root() + " (" + e + ").");
            }
            LockSupport.parkNanos(PAUSE.multipliedBy(pauses).toNanos());
        }
    }

    /** The old files are not to blame for this, nor for the failures that led up to it. */
    private void blocked(String why) {
        failures = 0;
        pauses = 1;
        down(why);
    }

    private void runOnNewFiles() throws IOException {
        failures = 0;
        Path damaged = files.current();
        Path empty = files.next();
        boolean keep = false;
        try {
            BrokerProcess broker = launch(empty);
            boolean ready = awaitReady(broker);
            // After trouble with the machine, the old files get another chance.
            keep = ready && !emptyDirectoryFailed;
            emptyDirectoryFailed = !ready;
            if (keep) {
                LOG.warnf(
                        "The embedded Kafka's files in %s are damaged. It goes on in %s, and its topics are filled again from the log.",
                        damaged, empty);
                replacedInVain = true;
                serve(broker, true);
            } else {
                broker.kill();
                broker.awaitExit();
            }
        } finally {
            if (!keep) {
                Utils.delete(empty.toFile());
            }
        }
    }

    private synchronized BrokerProcess launch(Path directory) throws IOException {
        if (stopped) {
            throw new StartupException("The server is stopping.");
        }
        served = false;
        hung = false;
        failingSinceNanos = null;
        process = new BrokerProcess(directory, port);
        return process;
    }

    /** The timeout grows, so that a start which is merely slow gets to its end. */
    private boolean awaitReady(BrokerProcess broker) {
        boolean ready = broker.awaitReady(startPatience);
        if (!ready && broker.isAlive()) {
            LOG.warnf(
                    "The embedded Kafka has not started within %d minutes, and is killed.", startPatience.toMinutes());
            startPatience = startPatience.multipliedBy(2);
            broker.kill();
        }
        return ready;
    }

    /** Returns when it has ended. */
    private void serve(BrokerProcess broker, boolean ready) {
        if (ready) {
            synchronized (this) {
                up = true;
                trouble = null;
            }
            firstAttempt.complete(true);
        }
        int status = broker.awaitExit();
        synchronized (this) {
            if (served) {
                failures = 0;
                pauses = 1;
                emptyDirectoryFailed = false;
                replacedInVain = false;
            } else {
                // A signal from outside says nothing about its files.
                failures += hung || status == BrokerMain.FAILED ? 1 : 0;
                pauses = failures <= FAILURES_BEFORE_NEW_FILES && !emptyDirectoryFailed
                        ? 1
                        : Math.min(2 * pauses, MOST_PAUSES);
            }
            down(
                    hung
                            ? "It did not answer for " + HUNG.toSeconds() + " s, and was killed."
                            : ("It ended with status " + status + ". " + broker.lastError()).strip());
        }
    }

    private synchronized void down(String why) {
        String now = "down: " + why;
        if (!now.equals(trouble) && !stopped) {
            LOG.warnf("The embedded Kafka is down, and will be tried again. Changes go on without it. %s", why);
        }
        up = false;
        trouble = now;
        firstAttempt.complete(false);
    }
}
