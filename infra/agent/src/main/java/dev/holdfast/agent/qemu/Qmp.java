package dev.holdfast.agent.qemu;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.agent.support.Log;
import dev.holdfast.api.json.Json;
import dev.holdfast.host.process.Deadline;
import java.io.Closeable;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The one client of a daemon's monitor socket. It connects when needed, and again after any failure, until it is closed. The daemon reads
 * one byte in each turn of its main loop, so a command costs by its length.
 */
public final class Qmp implements Closeable {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Duration GREETING = Duration.ofSeconds(2);

    /** Setting no write threshold changes nothing, and costs far less than listing every node. */
    private static final String PROBE = "block-set-write-threshold";

    private final Path socket;
    private volatile @Nullable TimedSocket connection;
    private volatile boolean closed;

    /** A reply meant for an earlier connection, even an earlier agent's, can arrive on this one. */
    private int lastId = ThreadLocalRandom.current().nextInt();

    /** Nodes that were absent, with nothing but queries sent since. */
    private final Set<String> absent = new HashSet<>();

    public Qmp(Path socket) {
        this.socket = socket;
    }

    public JsonNode call(String command, Map<String, ?> arguments) throws IOException {
        return call(command, arguments, Deadline.in(TIMEOUT));
    }

    public synchronized JsonNode call(String command, Map<String, ?> arguments, Deadline deadline) throws IOException {
        if (!command.startsWith("query-") && !command.equals(PROBE)) {
            absent.clear();
        }
        try {
            return exchange(connected(deadline), command, arguments, deadline);
        } catch (QmpException e) {
            throw e;
        } catch (IOException e) {
            disconnect();
            throw new IOException(command + ": " + Log.describe(e), e);
        }
    }

    /** For a command that is turned down when its work has been done before. */
    public boolean attempt(String command, Map<String, ?> arguments) throws IOException {
        try {
            call(command, arguments);
            return true;
        } catch (QmpException e) {
            return false;
        }
    }

    public synchronized boolean hasNode(String node) throws IOException {
        if (!absent.contains(node) && !attempt(PROBE, Map.of("node-name", node, "write-threshold", 0))) {
            absent.add(node);
        }
        return !absent.contains(node);
    }

    /**
     * The names of all block nodes. {@code query-named-block-nodes} is no way to get them: it looks into every image, so
     * it fails for all once one is corrupt, and crashes the daemon while a finished stream job is still listed.
     */
    public List<String> nodes() throws IOException {
        return call("query-blockstats", Map.of("query-nodes", true))
                .valueStream()
                .map(node -> node.path("node-name").asText())
                .toList();
    }

    public List<JsonNode> list(String query, Deadline deadline) throws IOException {
        return call(query, Map.of(), deadline).valueStream().toList();
    }

    public List<JsonNode> list(String query) throws IOException {
        return list(query, Deadline.in(TIMEOUT));
    }

    /** Cuts off the clients of the matching exports, and returns when the requests that they had sent have ended. */
    public void withdraw(Predicate<JsonNode> which, Deadline deadline) throws IOException {
        deadline.await("requests in flight to end", () -> {
            List<JsonNode> exports =
                    list("query-block-exports", deadline).stream().filter(which).toList();
            for (JsonNode export : exports) {
                if (!export.path("shutting-down").asBoolean()) {
                    call("block-export-del", Map.of("id", export.path("id").asText(), "mode", "hard"), deadline);
                }
            }
            return exports.isEmpty();
        });
    }

    /** Also fails a call that another thread is waiting in. */
    @Override
    public void close() throws IOException {
        closed = true;
        disconnect();
    }

    private TimedSocket connected(Deadline deadline) throws IOException {
        TimedSocket open = connection;
        while (open == null) {
            try {
                open = greet(Deadline.in(deadline.leftUpTo(GREETING)));
            } catch (SocketTimeoutException e) {
                // The daemon sometimes misses a new connection, and answers the next.
                disconnect();
                if (deadline.passed()) {
                    throw e;
                }
            }
        }
        return open;
    }

    private TimedSocket greet(Deadline deadline) throws IOException {
        requireOpen();
        TimedSocket fresh = TimedSocket.connect(UnixDomainSocketAddress.of(socket), deadline);
        connection = fresh;
        requireOpen();
        fresh.awaitInput(deadline);
        try {
            exchange(fresh, "qmp_capabilities", Map.of(), deadline);
        } catch (QmpException e) {
            throw new IOException(Log.describe(e), e);
        }
        return fresh;
    }

    private void requireOpen() throws IOException {
        if (closed) {
            throw new IOException("The monitor was given up.");
        }
    }

    private JsonNode exchange(TimedSocket open, String command, Map<String, ?> arguments, Deadline deadline)
            throws IOException {
        String id = Integer.toUnsignedString(++lastId, Character.MAX_RADIX);
        open.write(
                Json.write(
                        arguments.isEmpty()
                                ? Map.of("execute", command, "id", id)
                                : Map.of("execute", command, "arguments", arguments, "id", id)),
                deadline);
        while (true) {
            JsonNode message = Json.MAPPER.readTree(open.readLine(deadline));
            if (message.path("id").asText().equals(id)) {
                if (message.has("error")) {
                    throw new QmpException(
                            command, message.path("error").path("desc").asText());
                }
                return message.path("return");
            }
        }
    }

    private void disconnect() throws IOException {
        TimedSocket open = connection;
        connection = null;
        if (open != null) {
            open.close();
        }
    }
}
