package dev.holdfast.kubernetes.boot;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.client.Servers;
import dev.holdfast.host.file.FileErrors;
import dev.holdfast.host.file.TokenFile;
import dev.holdfast.host.startup.SettingException;
import dev.holdfast.host.tls.TrustedServers;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the control plane is. */
final class ServerOptions {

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
        TrustedServers.useCaFile(caFile, System.getenv(TrustedServers.VARIABLE));
        if (url == null || url.isBlank()) {
            throw new SettingException("There is no server. Set HOLDFAST_URL, or give --url.");
        }
        return new HoldfastClient(Servers.parse(url), token());
    }

    private String token() {
        try {
            return TokenFile.parse(
                            tokenFile == null
                                    ? System.getenv().getOrDefault("HOLDFAST_TOKEN", "")
                                    : TokenFile.read(tokenFile))
                    .orElseThrow(() -> new SettingException(
                            "There is no token, or it is not one word. Set HOLDFAST_TOKEN, or give --token-file."));
        } catch (IOException e) {
            throw new SettingException("Cannot read the token file " + tokenFile + ": " + FileErrors.cause(e) + ".", e);
        }
    }
}
