package dev.holdfast.agent.qemu;

import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.order.Endpoint;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The cluster's pre-shared key, and the options with which QEMU uses it. QEMU reads the key from a file, so it is never
 * among a process's arguments. Like the agent, of which a process has one, this is set up once.
 */
public final class NbdTls {
    static final String USER = KeyProtocol.USER;
    private static final String OBJECT = "nbd-tls";

    private static volatile @Nullable Source source;

    /** Where the key comes from. */
    public interface Source {
        /** Holds {@code keys.psk} once {@link #key} has returned. */
        Path directory();

        byte[] key() throws IOException;

        /** Whether this node's replicas are to be served with it now. */
        boolean serves();
    }

    private NbdTls() {}

    public static void use(Source keys) {
        source = keys;
    }

    public static boolean serving() {
        Source keys = source;
        return keys != null && keys.serves();
    }

    /** The line of {@code keys.psk}. */
    public static String line(String hexKey) {
        return USER + ":" + hexKey + "\n";
    }

    /** The block driver's options for an export. The process needs {@link #arguments} or {@link #prepare} as well. */
    public static Map<String, Object> blockdev(Endpoint at, String export) {
        Map<String, Object> options = new HashMap<>();
        options.put("driver", "nbd");
        options.put("server", Map.of("type", "inet", "host", at.host(), "port", Integer.toString(at.port())));
        options.put("export", export);
        if (at.needsTls()) {
            options.put("tls-creds", OBJECT);
        }
        return options;
    }

    /** An export as {@code qemu-img} and {@code qemu-io} name it, with the format {@code raw}. */
    public static String image(Endpoint at, String export) {
        return "json:" + Json.text(Map.of("file", blockdev(at, export)));
    }

    /** What the daemon, or a command of {@code qemu-img}, needs on its command line to reach these. */
    public static List<String> arguments(Collection<Endpoint> endpoints) throws IOException {
        return endpoints.stream().anyMatch(Endpoint::needsTls) ? List.of("--object", Json.text(client())) : List.of();
    }

    /** The same for a daemon that is running. */
    public static void prepare(Qmp qmp, Endpoint at) throws IOException {
        if (at.needsTls()) {
            qmp.attempt("object-add", client());
        }
    }

    public static List<String> serverArguments() throws IOException {
        return List.of(
                "--object",
                Json.text(Map.of("qom-type", "tls-creds-psk", "id", OBJECT, "endpoint", "server", "dir", directory())));
    }

    /** To append to the value of {@code --nbd-server}. */
    public static String serverOption() {
        return ",tls-creds=" + OBJECT;
    }

    /** The file from which the engine reads its key for that server, at each handshake. Its one line is {@code identity:hex}. */
    public static Path keyFileFor(Endpoint at) throws IOException {
        return Path.of(directory(), "keys.psk");
    }

    static byte[] key() throws IOException {
        return source().key();
    }

    private static Map<String, ?> client() throws IOException {
        return Map.of(
                "qom-type", "tls-creds-psk", "id", OBJECT, "endpoint", "client", "dir", directory(), "username", USER);
    }

    private static String directory() throws IOException {
        key();
        return source().directory().toString();
    }

    private static Source source() throws IOException {
        Source keys = source;
        if (keys == null) {
            throw new IOException("This node has no key for NBD.");
        }
        return keys;
    }
}
