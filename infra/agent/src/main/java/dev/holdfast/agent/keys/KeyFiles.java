package dev.holdfast.agent.keys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.order.Endpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Keeps a node's keys in the files from which its replica servers, its engine and {@code qemu-img} read them. Each reads its
 * file at every handshake, so replacing the files is all that a change of keys takes.
 *
 * <p>A peer gets its directory when it is first needed. From then on the files in it are kept current, by later agents too.
 */
public final class KeyFiles {
    /** QEMU's name for the file of keys in a directory. */
    public static final String QEMU_FILE = "keys.psk";

    private static final String IN_USE = "in-use.psk";

    private final NodeId self;
    private final Path directory;
    private final Path keyringFile;
    private final Path peers;
    private volatile Keyring keyring;

    /** An agent of 0.3.0 has left only the replica server's file, with the shared key as its one line. */
    public KeyFiles(Path dataDirectory, NodeId self) throws IOException {
        this.self = self;
        this.directory = dataDirectory.resolve("nbd-tls");
        this.keyringFile = directory.resolve("keyring.json");
        this.peers = directory.resolve("peers");
        String shared = contentOf(directory.resolve(QEMU_FILE)).strip().replaceFirst("^" + KeyProtocol.USER + ":", "");
        this.keyring = StateFile.readOrForget(keyringFile, Keyring.class, "The keys are fetched again.")
                .orElse(KeyProtocol.isKey(shared) ? new Keyring(shared, null) : Keyring.EMPTY);
        if (hasKeys()) {
            writeFiles(keyring);
        }
    }

    public NodeId node() {
        return self;
    }

    public boolean hasKeys() {
        return !keyring.equals(Keyring.EMPTY);
    }

    /** From then on no member can be rolled back to 0.3.0. */
    public boolean hasPairKeys() {
        return keyring.keys() != null;
    }

    /** Where a replica server finds the keys that it accepts. */
    public Path serverDirectory() {
        return directory;
    }

    /** The file with which the node reaches its own replica servers. */
    public Path ownKeyFile() {
        return peers.resolve(self.value()).resolve(IN_USE);
    }

    /** Whether the node has ever reached another by TLS. */
    boolean hasOtherPeers() throws IOException {
        return Directories.list(peers).size() > 1;
    }

    Keyring keyring() {
        return keyring;
    }

    boolean hasDirectoryFor(Endpoint at) {
        return Files.isDirectory(peers.resolve(Keyring.nameOf(at)));
    }

    boolean hasKeyFor(Endpoint at) {
        return !keyring.towards(self, Keyring.nameOf(at)).isEmpty();
    }

    /** The file whose one line is the key to use. {@link #QEMU_FILE} lies beside it, with that and the other valid ones. */
    synchronized Path keyFileFor(Endpoint at) throws IOException {
        String name = Keyring.nameOf(at);
        writePeer(keyring, name);
        return peers.resolve(name).resolve(IN_USE);
    }

    /** The keyring is stored first, so that the next agent finishes what this one has begun. */
    synchronized void replace(Keyring next) throws IOException {
        if (!next.equals(keyring)) {
            Directories.create(directory);
            StateFile.write(keyringFile, next);
            writeFiles(next);
            keyring = next;
        }
    }

    private void writeFiles(Keyring from) throws IOException {
        write(directory.resolve(QEMU_FILE), from.accepted());
        writePeer(from, self.value());
        for (Path peer : Directories.list(peers)) {
            writePeer(from, String.valueOf(peer.getFileName()));
        }
    }

    /** The directory of a peer without keys stays, since the engine goes on reading its path. */
    private void writePeer(Keyring from, String name) throws IOException {
        Path peer = peers.resolve(name);
        List<String> lines = from.towards(self, name);
        Directories.create(peer);
        if (lines.isEmpty()) {
            Files.deleteIfExists(peer.resolve(IN_USE));
            Files.deleteIfExists(peer.resolve(QEMU_FILE));
        } else {
            write(peer.resolve(QEMU_FILE), lines);
            write(peer.resolve(IN_USE), lines.subList(0, 1));
        }
    }

    private static void write(Path file, List<String> lines) throws IOException {
        String text = String.join("\n", lines) + "\n";
        if (!text.equals(contentOf(file))) {
            StateFile.writeText(file, text);
        }
    }

    private static String contentOf(Path file) throws IOException {
        return Files.exists(file) ? Files.readString(file, ISO_8859_1) : "";
    }
}
