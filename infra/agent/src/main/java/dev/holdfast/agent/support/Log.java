package dev.holdfast.agent.support;

import static java.util.Objects.requireNonNull;

import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** The agent's log, on standard output. Standard error is kept for the one line that says why it gave up. */
public final class Log {
    private Log() {}

    public static void info(String message) {
        System.out.println(Instant.now().truncatedTo(ChronoUnit.MILLIS) + " " + message);
    }

    /** One line about a failure. The JDK's file exceptions have only a path as their message, so the kind is added. */
    public static String describe(Throwable failure) {
        Throwable cause =
                failure instanceof UncheckedIOException unchecked ? requireNonNull(unchecked.getCause()) : failure;
        String message = cause.getMessage();
        if (message == null || cause instanceof FileSystemException) {
            message = cause.getClass().getSimpleName() + (message == null ? "" : ": " + message);
        }
        return message.strip().replaceAll("\\s*\\R\\s*", " ");
    }

    /** Logs trouble that repeats once, and again only after it has changed or passed. */
    public static final class Once {
        private String last = "";

        public synchronized void info(String message) {
            if (!message.equals(last)) {
                Log.info(message);
            }
            last = message;
        }

        public synchronized void passed() {
            last = "";
        }
    }
}
