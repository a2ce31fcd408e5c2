package dev.holdfast.cli;

import dev.holdfast.api.http.VolumeInfo;
import dev.holdfast.api.json.Json;
import dev.holdfast.api.tls.TrustedServers;
import java.util.Map;

/** Sets up JSON and TLS on another core while the command line is being read. Each takes about as long. */
final class HeadStart {
    private HeadStart() {}

    static void begin(String[] arguments, Map<String, String> environment) {
        Thread thread = new Thread(
                () -> {
                    if (String.join(" ", arguments).contains("https:")
                            || environment.getOrDefault("HOLDFAST_URL", "").contains("https:")) {
                        TrustedServers.contextFor("").createSSLEngine();
                    }
                    Json.MAPPER.readerFor(VolumeInfo.class);
                },
                "head-start");
        thread.setDaemon(true);
        thread.start();
    }
}
