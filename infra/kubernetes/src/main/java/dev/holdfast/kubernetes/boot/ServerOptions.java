package dev.holdfast.kubernetes.boot;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.commands.refusal.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the control plane is. */
final class ServerOptions {
    private static final int TOKEN_FILE_BYTES = 16 * 1024;
    private static final int HIGHEST_PORT = 65_535;

    @Option(names = "--url", paramLabel = "URL", description = "The server. Default: HOLDFAST_URL.")
    @Nullable
    String url = System.getenv("HOLDFAST_URL");

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "A file with the admin token. Default: HOLDFAST_TOKEN.")
    @Nullable
    Path tokenFile;

    HoldfastClient connect() {
        return new HoldfastClient(server(), token());
    }

    private URI server() {
        if (url == null || url.isBlank()) {
            throw new MistakeException("There is no server. Set HOLDFAST_URL, or give --url.");
        }
        String complaint = Refusal.quote(url) + " is not a server's URL. Write it like http://127.0.0.1:7480.";
        try {
            URI server = new URI(url.strip());
            if (!String.valueOf(server.getScheme()).matches("(?i)https?")
                    || server.getHost() == null
                    || server.getPort() > HIGHEST_PORT) {
                throw new MistakeException(complaint);
            }
            return server;
        } catch (URISyntaxException e) {
            throw new MistakeException(complaint, e);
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
