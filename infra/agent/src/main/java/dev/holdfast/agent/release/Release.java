package dev.holdfast.agent.release;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Version;
import dev.holdfast.host.file.DurableFile;
import dev.holdfast.host.file.Sha256;
import dev.holdfast.host.process.ProgramRunner;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;

/** A directory with a manifest, and the agent and the storage daemon that it names. */
public record Release(Path directory, Manifest manifest) {
    static final String MANIFEST = "release.json";
    private static final int FORMAT = 1;
    private static final int MAX_MANIFEST_BYTES = 64 << 10;
    private static final Duration TRIAL_RUN = Duration.ofSeconds(20);

    /** What {@code release.json} holds. */
    public record Manifest(int format, Version version, Part agent, Part storageDaemon) {}

    /** {@code path} is relative to the release's directory, unless it is absolute. */
    public record Part(String path, String sha256) {}

    /** Reads the manifest alone. What is wrong with it is an {@link UnusableException}. */
    static Release at(Path directory) {
        try (InputStream in = Files.newInputStream(directory.resolve(MANIFEST))) {
            byte[] bytes = in.readNBytes(MAX_MANIFEST_BYTES + 1);
            if (bytes.length > MAX_MANIFEST_BYTES) {
                throw new UnusableException(MANIFEST + " is larger than " + MAX_MANIFEST_BYTES + " bytes.");
            }
            JsonNode tree = Json.MAPPER
                    .reader()
                    .with(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(bytes);
            if (tree.path("format").asInt() != FORMAT) {
                throw new UnusableException(
                        MANIFEST + " needs \"format\": " + FORMAT + ", which is the only one that this agent reads.");
            }
            Version version = new Version(text(tree, "/version"));
            return new Release(
                    directory, new Manifest(FORMAT, version, part(tree, "/agent"), part(tree, "/storageDaemon")));
        } catch (JsonProcessingException e) {
            String where = e.getLocation() == null
                    ? ""
                    : ", at line " + e.getLocation().getLineNr();
            throw new UnusableException(MANIFEST + " is not valid JSON" + where + ".", e);
        } catch (IOException | RefusedException e) {
            throw new UnusableException(MANIFEST + " cannot be read: " + Log.describe(e), e);
        }
    }

    /** Copies the two programs into a new directory. The manifest comes last, so half a release is not taken for one. */
    public static Release make(Path directory, Version version, Path agent, Path storageDaemon) throws IOException {
        if (Files.exists(directory)
                && !(Files.isDirectory(directory) && Directories.list(directory).isEmpty())) {
            throw new UnusableException(
                    directory + " exists, and is not an empty directory. A release is never changed: name a new one.");
        }
        Directories.create(directory);
        Part jar = copy(agent, directory, "holdfast-agent.jar");
        Manifest manifest = new Manifest(FORMAT, version, jar, copy(storageDaemon, directory, "qemu-storage-daemon"));
        Files.writeString(
                directory.resolve(MANIFEST),
                Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(manifest) + "\n");
        DurableFile.sync(directory.resolve(MANIFEST));
        DurableFile.sync(directory);
        return new Release(directory, manifest);
    }

    public Version version() {
        return manifest.version();
    }

    Path agent() {
        return directory.resolve(manifest.agent().path());
    }

    Path storageDaemon() {
        return directory.resolve(manifest.storageDaemon().path());
    }

    /** Reads both programs in full. */
    Optional<String> flaw() {
        return flaw(manifest.agent())
                .or(() -> flaw(manifest.storageDaemon()))
                .or(() -> Files.isExecutable(storageDaemon())
                        ? Optional.empty()
                        : Optional.of(manifest.storageDaemon().path() + " is not executable."));
    }

    /** Whether the daemon runs on this machine at all, as it does not when a library is missing. */
    Optional<String> failureToRun() {
        try {
            int status = new ProgramRunner(TRIAL_RUN)
                    .run(storageDaemon().toString(), "--version")
                    .status();
            return status == 0
                    ? Optional.empty()
                    : Optional.of(storageDaemon() + " --version ended with status " + status + ".");
        } catch (IOException e) {
            return Optional.of(Log.describe(e));
        }
    }

    private Optional<String> flaw(Part part) {
        try {
            Path file = directory.resolve(part.path());
            if (!Files.isRegularFile(file)) {
                return Optional.of(part.path() + " is missing.");
            }
            return digest(file).equalsIgnoreCase(part.sha256())
                    ? Optional.empty()
                    : Optional.of(part.path() + " does not have the SHA-256 that the manifest gives.");
        } catch (IOException e) {
            return Optional.of(Log.describe(e));
        }
    }

    private static Part copy(Path from, Path directory, String name) throws IOException {
        Path to = Files.copy(from, directory.resolve(name));
        DurableFile.sync(to);
        return new Part(name, digest(to));
    }

    private static String digest(Path file) throws IOException {
        try (var in = new DigestInputStream(Files.newInputStream(file), Sha256.digest())) {
            in.transferTo(OutputStream.nullOutputStream());
            return HexFormat.of().formatHex(in.getMessageDigest().digest());
        }
    }

    private static Part part(JsonNode tree, String at) {
        return new Part(text(tree, at + "/path"), text(tree, at + "/sha256"));
    }

    private static String text(JsonNode tree, String at) {
        String value = tree.at(at).asText().strip();
        if (!tree.at(at).isTextual() || value.isEmpty() || value.chars().anyMatch(Character::isISOControl)) {
            throw new UnusableException(
                    MANIFEST + " needs one line of text at " + at.substring(1).replace('/', '.') + ".");
        }
        return value;
    }
}
