package dev.holdfast.kubernetes.boot;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.client.Servers;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.host.tls.TrustedServers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the control plane is. */
final class ServerOptions {
    private static final int TOKEN_FILE_BYTES = 16 * 1024;

    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "The server, or several separated by commas. Default: HOLDFAST_URL.")
    @Nullable
    String url = System.getenv("HOLDFAST_URL");

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "A file with the admin token. Default: HOLDFAST_TOKEN.")
    @Nullable
    Path tokenFile;

    @Option(
            names = "--ca-file",
            paramLabel = "FILE",
            description =
                    "The authority of the server's certificate. Default: HOLDFAST_CA_FILE, or else the fingerprint in the token, or the system's.")
    @Nullable
    Path caFile;

    HoldfastClient connect() {
        try {
            TrustedServers.useCaFile(caFile, System.getenv(TrustedServers.VARIABLE));
        } catch (RefusedException e) {
            throw new MistakeException(String.valueOf(e.getMessage()), e);
        }
        return new HoldfastClient(server(), token());
    }

    private Servers server() {
        if (url == null || url.isBlank()) {
            throw new MistakeException("There is no server. Set HOLDFAST_URL, or give --url.");
        }
        try {
            return Servers.parse(url);
        } catch (RefusedException e) {
            throw new MistakeException(e.refusal().detail() + " " + e.refusal().hint(), e);
        }
    }

    private String token() {
        String text = tokenFile == null ? System.getenv().getOrDefault("HOLDFAST_TOKEN", "") : read(tokenFile);
        String token = text.replace("\uFEFF", "").strip();
        if (!token.matches("[!-~]+")) {
            throw new MistakeException(
                    "There is no token, or it is not one word. Set HOLDFAST_TOKEN, or give --token-file.");
        }
        return token;
    }

    private static String read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(TOKEN_FILE_BYTES);
            boolean hasWideMark = bytes.length > 0 && Byte.toUnsignedInt(bytes[0]) >= 0xFE;
            return new String(bytes, hasWideMark ? UTF_16 : UTF_8);
        } catch (IOException e) {
            throw new MistakeException("Cannot read the token file: " + e + ".", e);
        }
    }
}
