package dev.holdfast.agent.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.host.startup.LogFormat;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** The agent's log, on standard output. Standard error is kept for the one line that says why it gave up. */
public final class Log {
    private static volatile LogFormat format = LogFormat.TEXT;
    private static volatile String node = "";

    private Log() {}

    public static void writeAs(LogFormat chosen, String nodeName) {
        format = chosen;
        node = nodeName;
    }

    public static void info(String message) {
        info(null, message);
    }

    /** The JSON has the same names for its fields as the server's. */
    public static void info(@Nullable OperationId operation, String message) {
        Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        if (format == LogFormat.TEXT) {
            System.out.println(now + " " + message + (operation == null ? "" : " (" + operation + ")"));
            return;
        }
        ObjectNode line = Json.MAPPER
                .createObjectNode()
                .put("timestamp", now.toString())
                .put("level", "INFO")
                .put("message", message)
                .put("node", node);
        if (operation != null) {
            line.putObject("mdc").put("operationId", operation.value());
        }
        System.out.writeBytes((line + "\n").getBytes(UTF_8));
        System.out.flush();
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

        public void info(String message) {
            info(null, message);
        }

        public synchronized void info(@Nullable OperationId operation, String message) {
            if (!message.equals(last)) {
                Log.info(operation, message);
            }
            last = message;
        }

        public synchronized void passed() {
            last = "";
        }
    }
}
