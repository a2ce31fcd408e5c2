package dev.holdfast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.holdfast.cli.local.Ports;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.StopSignal;
import dev.holdfast.cli.program.Terminal;
import dev.holdfast.host.tls.Pin;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/**
 * Runs typical commands against canned answers, by TLS on loopback. The launcher archives the classes that this loads, which
 * later commands then map instead of reading and verifying them.
 */
public final class CdsTrainingRun {
    private static final String VOLUME = """
        {"name": "data", "id": "vol-00000000000000000000", "labels": {}, "sizeBytes": 1048576, "nodeTags": [],
         "requestedSizeBytes": 1048576, "schedules": [], "kind": "replicated",
         "state": "detached", "health": "healthy", "epoch": 0, "replicas": [], "createdAt": "2026-01-01T00:00:00Z"}
        """;
    private static final String NODE = """
        {"name": "node-1", "state": "active", "capacityBytes": 1, "tags": [], "disks": [], "differences": [], "releases": []}
        """;
    private static final String CHANGE = """
        {"operation": {"id": "op-00000000000000000000", "kind": "create", "state": "succeeded", "steps": []}}
        """;
    private static final List<String> COMMANDS = List.of(
            "volume list",
            "volume list -o json",
            "volume get data",
            "volume get data -o yaml",
            "volume create data --size 1Gi",
            "node list",
            "node get node-1",
            "__complete volume get d",
            "version",
            "--help");
    private static final String WORD = "training";
    private static final String AUTHORITY = "authority";

    private CdsTrainingRun() {}

    public static void main(String[] arguments) throws IOException, GeneralSecurityException {
        KeyStore keys = throwawayKeys();
        Pin pin = Pin.of(keys.getCertificate(AUTHORITY));
        keys.deleteEntry(AUTHORITY);
        KeyManagerFactory managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        managers.init(keys, WORD.toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(managers.getKeyManagers(), null, null);
        HttpsServer server =
                HttpsServer.create(new InetSocketAddress(Ports.url(0).getHost(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        server.createContext("/", CdsTrainingRun::answer);
        server.start();
        try {
            runCommands(Map.of(
                    "HOLDFAST_URL",
                    "https://127.0.0.1:" + server.getAddress().getPort(),
                    "HOLDFAST_TOKEN",
                    pin.onto(WORD)));
        } finally {
            server.stop(0);
        }
    }

    private static void runCommands(Map<String, String> environment) {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        Context context = new Context(
                new Terminal(nowhere, new PrintWriter(System.err, true, UTF_8)),
                environment,
                "holdfast",
                new StopSignal());
        for (String command : COMMANDS) {
            if (Cli.run(context, command.split(" ", -1)) != 0) {
                throw new IllegalStateException("'" + command + "' failed.");
            }
        }
    }

    private static void answer(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        String thing = path.startsWith("/v1/nodes") ? NODE : VOLUME;
        String read = path.endsWith("s") ? "{\"items\": [" + thing + "]}" : thing;
        byte[] body = (exchange.getRequestMethod().equals("GET") ? read : CHANGE).getBytes(UTF_8);
        try (exchange) {
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    /** A server's certificate and its authority, as a cluster has them. The JDK has no API that makes one. */
    private static KeyStore throwawayKeys() throws IOException, GeneralSecurityException {
        Path directory = Files.createTempDirectory("holdfast-training-");
        Path file = directory.resolve("keys.p12");
        try {
            addKey(file, AUTHORITY, "-ext", "bc:c");
            addKey(file, WORD, "-signer", AUTHORITY, "-ext", "eku=serverAuth", "-ext", "san=ip:127.0.0.1");
            return KeyStore.getInstance(file.toFile(), WORD.toCharArray());
        } finally {
            Files.deleteIfExists(file);
            Files.delete(directory);
        }
    }

    private static void addKey(Path file, String name, String... flags) throws IOException {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool"));
        command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-alias", name, "-dname", "CN=" + name));
        command.addAll(List.of("-storepass", WORD, "-keystore", file.toString()));
        command.addAll(List.of(flags));
        new ProcessBuilder(command).inheritIO().start().onExit().join();
    }
}
