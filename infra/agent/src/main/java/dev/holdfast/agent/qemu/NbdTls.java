package dev.holdfast.agent.qemu;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.order.Endpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The options with which QEMU uses TLS with pre-shared keys. It reads keys from files, so none is ever among a process's
 * arguments. Like the agent, of which a process has one, this is set up once.
 */
public final class NbdTls {
    private static final String OBJECT = "nbd-tls";
    private static final String SERVER_OBJECT = "nbd-tls-server";

    private static volatile @Nullable Source source;

    /** Where the keys come from. */
    public interface Source {
        /** See {@link NbdTls#keyFileFor}. A {@code keys.psk} that has the same line lies beside the file. */
        Path keyFileFor(Endpoint at) throws IOException;

        /** Whether this node's replicas are to be served by TLS now. */
        boolean serves();

        /** Returns once the server has the keys of this node's transfers, and the node has its own. */
        void synchronise() throws IOException;
    }

    /** The one line of a key file. */
    public record Key(String identity, String hex) {
        public static Key read(Path file) throws IOException {
            String[] parts = Files.readString(file).strip().split(":", 2);
            return new Key(parts[0], parts[1]);
        }

        @Override
        public String toString() {
            return "Key[" + identity + "]";
        }
    }

    private NbdTls() {}

    public static void use(Source keys) {
        source = keys;
    }

    public static boolean serving() {
        Source keys = source;
        return keys != null && keys.serves();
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

    /** What {@code qemu-img} needs on its command line to reach that server. */
    public static List<String> arguments(Endpoint at) throws IOException {

        return at.needsTls() ? List.of("--object", Json.text(client(at))) : List.of();
    }

    /** The same for a daemon that is running. */
    public static void prepare(Qmp qmp, Endpoint at) throws IOException {
        if (at.needsTls()) {
            qmp.attempt("object-add", client(at));
        }
    }

    /** For a server that accepts the keys in that directory. */
    public static List<String> serverArguments(Path directory) {
        return List.of(
                "--object",
                Json.text(Map.of(
                        "qom-type",
                        "tls-creds-psk",
                        "id",
                        SERVER_OBJECT,
                        "endpoint",
                        "server",
                        "dir",
                        directory.toString())));
    }

    /** To append to the value of {@code --nbd-server}. */
    public static String serverOption() {
        return ",tls-creds=" + SERVER_OBJECT;
    }

    /**
     * The file from which a client reads its key for that server, at each handshake. Its one line is {@code identity:hex}. The path stays
     * the same through rotations and restarts, and the file is gone once that node has been removed.
     */
    public static Path keyFileFor(Endpoint at) throws IOException {
        return source().keyFileFor(at);
    }

    public static void synchronise() throws IOException {
        source().synchronise();
    }

    private static Map<String, ?> client(Endpoint at) throws IOException {
        Path file = keyFileFor(at);
        return Map.of(
                "qom-type",
                "tls-creds-psk",
                "id",
                OBJECT,
                "endpoint",
                "client",
                "dir",
                String.valueOf(file.getParent()),
                "username",
                Key.read(file).identity());
    }

    private static Source source() throws IOException {
        Source keys = source;
        if (keys == null) {
            throw new IOException("This node has no key for NBD.");
        }
        return keys;
    }
}
