package dev.holdfast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.holdfast.cli.local.Ports;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.StopSignal;
import dev.holdfast.cli.program.Terminal;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;

/**
 * Runs a typical command against a canned answer on loopback. The launcher archives the classes that this loads, which
 * later commands then map instead of reading and verifying them.
 */
public final class Rehearsal {
    private static final byte[] VOLUMES = """
            {"items": [{"name": "data", "id": "vol-00000000000000000000", "labels": {}, "sizeBytes": 1048576,
              "state": "detached", "health": "healthy", "epoch": 0, "replicas": [], "createdAt": "2026-01-01T00:00:00Z"}]}
            """.getBytes(UTF_8);

    private Rehearsal() {}

    public static void main(String[] arguments) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, VOLUMES.length);
                exchange.getResponseBody().write(VOLUMES);
            }
        });
        server.start();
        try {
            rehearse(Ports.url(server.getAddress().getPort()));
        } finally {
            server.stop(0);
        }
    }

    private static void rehearse(URI url) {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        Map<String, String> environment = Map.of("HOLDFAST_URL", url.toString(), "HOLDFAST_TOKEN", "rehearsal");
        Context context = new Context(new Terminal(nowhere, nowhere), environment, "holdfast", new StopSignal());
        Cli.run(context, "volume", "list");
        Cli.run(context, "volume", "list", "-o", "json");
        Cli.run(context, "--help");
    }
}
