package dev.holdfast.cli;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.host.process.DaemonThreads;
import dev.holdfast.host.tls.TrustedServers;
import java.nio.ByteBuffer;
import java.util.Map;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;

/** Sets up TLS and JSON on another core while the command line is being read. Each takes about as long. */
final class Preloader {
    private Preloader() {}

    static void begin(String[] arguments, Map<String, String> environment) {
        DaemonThreads.executor("preloader").execute(() -> {
            if (String.join(" ", arguments).contains("https:")
                    || environment.getOrDefault("HOLDFAST_URL", "").contains("https:")) {
                greetNobody();
            }
            Json.MAPPER.readerFor(VolumeInfo.class);
        });
    }

    /** Making the first message of a handshake gets its arithmetic compiled before the real one needs it. */
    private static void greetNobody() {
        SSLEngine engine = TrustedServers.contextFor("").createSSLEngine();
        engine.setUseClientMode(true);
        try {
            engine.wrap(
                    ByteBuffer.allocate(0),
                    ByteBuffer.allocate(engine.getSession().getPacketBufferSize()));
        } catch (SSLException e) {
            // The real handshake meets the same trouble, and reports it.
        }
    }
}
