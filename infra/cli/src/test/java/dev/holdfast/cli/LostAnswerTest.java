package dev.holdfast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.StopSignal;
import dev.holdfast.cli.program.Terminal;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class LostAnswerTest {
    @ParameterizedTest
    @CsvSource({"token create ci --role viewer, POST", "token revoke ci, DELETE"})
    void aChangeOfATokenIsNotRepeated(String command, String method, @TempDir Path home) throws IOException {
        List<String> changes = new CopyOnWriteArrayList<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/v1/whoami", exchange -> {
            byte[] body = "{\"actor\": \"admin\", \"role\": \"admin\"}".getBytes(UTF_8);
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.createContext("/v1/tokens", exchange -> {
            changes.add(exchange.getRequestMethod());
            exchange.close();
        });
        server.start();
        StringWriter said = new StringWriter();
        PrintWriter out = new PrintWriter(said, true);
        Map<String, String> environment = Map.of(
                "HOME",
                home.toString(),
                "HOLDFAST_URL",
                "http://127.0.0.1:" + server.getAddress().getPort(),
                "HOLDFAST_TOKEN",
                "secret");
        try {
            assertThat(Cli.run(
                            new Context(new Terminal(out, out), environment, "holdfast", new StopSignal()),
                            command.split(" ", -1)))
                    .isEqualTo(5);
        } finally {
            server.stop(0);
        }
        assertThat(changes).containsExactly(method);
        assertThat(said.toString()).contains("holdfast token list");
    }
}
