package dev.holdfast.engine.nbd;

import dev.holdfast.host.process.DaemonThreads;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The engine's log, on standard output, which the agent keeps in a file. */
public final class EngineLog {
    private static final int MOST_WAITING = 1000;

    /** The file's disk may hang, and no loop may wait for it. */
    private static final Executor WRITER = new ThreadPoolExecutor(
            0,
            1,
            10,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MOST_WAITING),
            DaemonThreads.named("log"),
            new ThreadPoolExecutor.DiscardPolicy());

    private EngineLog() {}

    public static void info(String message) {
        Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        WRITER.execute(() -> System.out.println(now + " " + message));
    }

    static void info(String message, Throwable cause) {
        info(message + " " + describe(cause));
    }

    public static String describe(Throwable cause) {
        return cause instanceof IOException && cause.getMessage() != null ? cause.getMessage() : cause.toString();
    }
}
