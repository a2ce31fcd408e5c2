package dev.holdfast.agent.link;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.holdfast.agent.qemu.NbdTls;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.agent.support.Log;
import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.api.client.ProblemException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gets the cluster's key for NBD from the server, and keeps it where QEMU reads it. */
public final class NbdKey implements NbdTls.Source {
    private final Path directory;
    private final Path file;
    private final boolean wanted;
    private final Function<@Nullable String, KeyProtocol.Answer> server;
    private final Log.Once waiting = new Log.Once();
    private volatile @Nullable String key;
    private volatile String obstacle = "";

    /** {@code server} is given the key that the node holds. {@code wanted} is whether to serve replicas with it. */
    public NbdKey(Path dataDirectory, boolean wanted, Function<@Nullable String, KeyProtocol.Answer> server)
            throws IOException {
        this.directory = dataDirectory.resolve("nbd-tls");
        this.file = directory.resolve("keys.psk");
        this.wanted = wanted;
        this.server = server;
        if (Files.exists(file)) {
            String stored = Files.readString(file, ISO_8859_1).strip().replaceFirst("^.*:", "");
            if (KeyProtocol.isKey(stored)) {
                key = stored;
            } else {
                Log.info(file + " is damaged, so the key is fetched again.");
            }
        }
    }

    /** The key that a node has already got, for work without a server. */
    public static Optional<NbdKey> stored(Path dataDirectory) throws IOException {
        return Optional.of(new NbdKey(dataDirectory, false, held -> new KeyProtocol.Answer(null, null)))
                .filter(stored -> stored.key != null);
    }

    /** A server that is away changes nothing, and the link's other calls report it. */
    public void refresh() throws IOException {
        KeyProtocol.Answer answer;
        try {
            answer = server.apply(key);
        } catch (ProblemException | UncheckedIOException e) {
            return;
        }
        String given = answer.key();
        if (given != null && KeyProtocol.isKey(given)) {
            keep(given);
        } else if (key == null && answer.waitingFor() != null) {
            obstacle = " " + answer.waitingFor();
            if (wanted) {
                waiting.info("NBD is not encrypted yet." + obstacle);
            }
        }
    }

    @Override
    public Path directory() {
        return directory;
    }

    /** Another node may have got the key, and be serving with it, before this one next asks. */
    @Override
    public byte[] key() throws IOException {
        if (key == null) {
            refresh();
        }
        String held = key;
        if (held == null) {
            throw new IOException("This node has not got the cluster's key for NBD." + obstacle);
        }
        return HexFormat.of().parseHex(held);
    }

    @Override
    public boolean serves() {
        return wanted && key != null;
    }

    private synchronized void keep(String given) throws IOException {
        if (!given.equals(key)) {
            Directories.create(directory);
            StateFile.writeText(file, NbdTls.line(given));
            key = given;
        }
    }
}
