package dev.holdfast.cli.image;

import dev.holdfast.api.http.TransferInfo;
import dev.holdfast.api.http.TransferKey;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.program.Context;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A transfer's NBD export as {@code qemu-img} names it. QEMU reads the key for TLS only from a file, which lasts until this is closed. */
final class RemoteImage implements AutoCloseable {
    private static final String CREDENTIALS = "nbd-tls";
    private static final String KEY_FILE = "keys.psk";

    private final TransferInfo transfer;
    private final List<String> arguments = new ArrayList<>();
    private @Nullable Path keyDirectory;

    RemoteImage(TransferInfo transfer) {
        this.transfer = transfer;
    }

    /** The directory is its owner's alone, and in memory where the session has such a place. */
    void use(Context context, TransferKey key) throws IOException {
        Path parent = context.variable("XDG_RUNTIME_DIR")
                .map(Path::of)
                .filter(Files::isWritable)
                .orElse(Path.of(context.variable("TMPDIR").orElse("/tmp")));
        keyDirectory = Files.createTempDirectory(parent.toAbsolutePath(), "holdfast-key-");
        Files.writeString(keyDirectory.resolve(KEY_FILE), key.username() + ":" + key.key() + "\n");
        arguments.addAll(List.of(
                "--object",
                Json.text(Map.of(
                        "qom-type",
                        "tls-creds-psk",
                        "id",
                        CREDENTIALS,
                        "endpoint",
                        "client",
                        "dir",
                        keyDirectory.toString(),
                        "username",
                        key.username()))));
    }

    List<String> arguments() {
        return arguments;
    }

    String spec() {
        Map<String, Object> nbd = new TreeMap<>(Map.of(
                "driver",
                "nbd",
                "export",
                transfer.export(),
                "server",
                Map.of("type", "inet", "host", transfer.host(), "port", Integer.toString(transfer.port()))));
        if (transfer.tls()) {
            nbd.put("tls-creds", CREDENTIALS);
        }
        return "json:" + Json.text(Map.of("driver", "raw", "file", nbd));
    }

    @Override
    public void close() throws IOException {
        if (keyDirectory != null) {
            Files.deleteIfExists(keyDirectory.resolve(KEY_FILE));
            Files.delete(keyDirectory);
        }
    }
}
