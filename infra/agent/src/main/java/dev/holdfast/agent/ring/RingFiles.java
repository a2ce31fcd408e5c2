package dev.holdfast.agent.ring;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.host.file.DurableFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import java.util.Set;

/** {@code corosync.conf} and the key. */
final class RingFiles {
    static final Path DIRECTORY = Path.of("/etc/corosync");
    static final Path CONF = DIRECTORY.resolve("corosync.conf");

    private static final int NEW_KEY_BYTES = 256;

    /** corosync reads no more of it. */
    private static final int MAX_KEY_BYTES = 4096;

    private RingFiles() {}

    /** An absent file is empty. */
    static CorosyncConf read() {
        try {
            return CorosyncConf.parse(bytes());
        } catch (IOException | UnusableException e) {
            throw new UnusableException(CONF + " cannot be used: " + Log.describe(e), e);
        }
    }

    /** Has corosync read it too, which knows the range of every setting. */
    static void requireValid(CorosyncConf conf) throws IOException {
        Path draft = draft(CONF, conf.text().getBytes(ISO_8859_1));
        try {
            // It may also object to a ghost's name that no longer resolves, which is no reason to keep the ghost.
            Corosync.objectionTo(draft)
                    .filter(text -> text.contains("parser error"))
                    .ifPresent(objection -> {
                        throw new UnusableException(CONF + " cannot be used: " + objection);
                    });
        } finally {
            Files.delete(draft);
        }
    }

    /** Has corosync test the new text first. A link stays a link, and the file keeps its mode unless it holds the key. */
    static void write(CorosyncConf conf) throws IOException {
        byte[] bytes = conf.text().getBytes(ISO_8859_1);
        if (Arrays.equals(bytes, bytes())) {
            return;
        }
        boolean exists = Files.exists(CONF);
        Path target = exists ? CONF.toRealPath() : CONF;
        Set<PosixFilePermission> mode =
                exists ? Files.getPosixFilePermissions(target) : PosixFilePermissions.fromString("rw-r--r--");
        Path draft = draft(target, bytes);
        try {
            Corosync.objectionTo(draft).ifPresent(objection -> {
                throw new UnusableException(
                        "corosync rejects the new " + CONF + ", so it was not written: " + objection);
            });
            if (!conf.holdsKey()) {
                Files.setPosixFilePermissions(draft, mode);
            }
            Directories.rename(draft, target);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** Keeps a file that is about to be replaced whole. */
    static void keepCopy() throws IOException {
        if (Files.exists(CONF)) {
            Files.copy(
                    CONF,
                    DIRECTORY.resolve("corosync.conf.before-holdfast"),
                    StandardCopyOption.REPLACE_EXISTING,
                    StandardCopyOption.COPY_ATTRIBUTES);
        }
    }

    /** In Base64. */
    static Optional<String> readKey(CorosyncConf conf) throws IOException {
        Optional<Path> file = conf.keyFile().map(Path::of).filter(Files::exists);
        if (file.isEmpty()) {
            return Optional.empty();
        }
        try (InputStream in = Files.newInputStream(file.get())) {
            return Optional.of(Base64.getEncoder().encodeToString(in.readNBytes(MAX_KEY_BYTES)));
        }
    }

    static String newKey() {
        byte[] key = new byte[NEW_KEY_BYTES];
        new SecureRandom().nextBytes(key);
        return Base64.getEncoder().encodeToString(key);
    }

    static void writeKey(CorosyncConf conf, String key) throws IOException {
        Path file = Path.of(conf.keyFile().orElseThrow());
        Directories.rename(draft(file, Base64.getDecoder().decode(key)), file);
    }

    /** The key first, because only the file says where it is. */
    static void wipe(CorosyncConf conf) throws IOException {
        Files.deleteIfExists(Path.of(conf.keyFile().orElse(CorosyncConf.DEFAULT_KEY_FILE)));
        if (Files.deleteIfExists(CONF)) {
            DurableFile.sync(DIRECTORY);
        }
    }

    private static byte[] bytes() throws IOException {
        try (InputStream in = Files.newInputStream(CONF)) {
            return in.readNBytes(2 * CorosyncConf.MAX_BYTES);
        } catch (NoSuchFileException e) {
            return new byte[0];
        }
    }

    /** Readable by its owner alone. */
    private static Path draft(Path target, byte[] bytes) throws IOException {
        Directories.create(DIRECTORY);
        Path draft = target.resolveSibling(target.getFileName() + ".holdfast-draft");
        Files.deleteIfExists(draft);
        Files.createFile(draft, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        Files.write(draft, bytes);
        DurableFile.sync(draft);
        return draft;
    }
}
