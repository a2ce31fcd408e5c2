package dev.holdfast.api.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.holdfast.commands.refusal.RefusedException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FailoverTest {
    private final List<HttpServer> started = new ArrayList<>();
    private final List<String> calls = new CopyOnWriteArrayList<>();

    @AfterEach
    void stop() {
        started.forEach(server -> server.stop(0));
    }

    @Test
    void aServerThatRefusesConnectionsIsPassedOverEvenByAChangeWithoutAKey() throws IOException {
        String gone = answering("gone", 200);
        started.remove(0).stop(0);
        client(gone, answering("b", 200)).call("POST", "/v1/x", null, Map.of(), Duration.ZERO);
        assertThat(calls).containsExactly("b");
    }

    @Test
    void aFrozenServerIsLeftInTheMiddleOfALongPoll() throws IOException {
        try (ServerSocket frozen = new ServerSocket(0, 10, InetAddress.getLoopbackAddress())) {
            client("http://127.0.0.1:" + frozen.getLocalPort(), answering("b", 200))
                    .call("GET", "/v1/x", null, Map.of(), Duration.ofHours(1));
        }
        assertThat(calls).containsExactly("b");
    }

    @Test
    void aChangeThatMayHaveBeenMadeIsRepeatedOnlyUnderAKey() throws IOException {
        String unsure = answering("a", 503);
        String other = answering("b", 200);
        Http http = client(unsure, other);
        assertThatThrownBy(() -> http.call("POST", "/v1/x", null, Map.of(), Duration.ZERO))
                .hasMessageContaining("503");
        assertThat(calls).containsExactly("a");

        http.call("GET", "/v1/x", null, Map.of(), Duration.ZERO);
        client(unsure, other).call("POST", "/v1/x", null, Map.of("Idempotency-Key", "k"), Duration.ZERO);
        assertThat(calls).containsExactly("a", "b", "a", "b");
    }

    @Test
    void aRefusalIsFinalAndEachAbsentServerIsTriedOnce() throws IOException {
        Http refused = client(answering("a", 404), answering("b", 200));
        assertThatThrownBy(() -> refused.call("GET", "/v1/x", null, Map.of(), Duration.ZERO))
                .hasMessageContaining("404");
        Http absent = client(answering("c", 503), answering("d", 502));
        assertThatThrownBy(() -> absent.call("GET", "/v1/x", null, Map.of(), Duration.ZERO))
                .hasMessageContaining("502");
        assertThat(calls).containsExactly("a", "c", "d");
    }

    @Test
    void anOverloadedServerIsAskedAgainNoSoonerThanItSaid() throws IOException {
        List<Long> times = new CopyOnWriteArrayList<>();
        client(serve(exchange -> {
                    times.add(System.nanoTime());
                    exchange.getResponseHeaders().add("Retry-After", "1");
                    exchange.sendResponseHeaders(times.size() == 1 ? 429 : 200, -1);
                    exchange.close();
                }))
                .call("POST", "/v1/x", null, Map.of(), Duration.ZERO);
        assertThat(times).hasSize(2);
        assertThat(Duration.ofNanos(times.get(1) - times.get(0))).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
    }

    @Test
    void retryAfterIsSecondsOrADateAndIsBounded() {
        assertThat(RetryAfter.parse(" 2 ")).isEqualTo(Duration.ofSeconds(2));
        assertThat(Stream.of("86400", "Fri, 31 Dec 9999 23:59:59 GMT").map(RetryAfter::parse))
                .containsOnly(RetryAfter.LONGEST);
        assertThat(Stream.of("-1", "soon", "", "Thu, 1 Jan 1970 00:00:00 GMT").map(RetryAfter::parse))
                .containsOnly(Duration.ZERO);
    }

    @Test
    void listsAreReadAsPeopleTypeThem() {
        assertThat(Servers.parse("\uFEFF http://a:1/ , HTTPS://[::1]:2,http://a:1,\r\n"))
                .hasToString("http://a:1,HTTPS://[::1]:2");
        for (String bad : List.of(
                "",
                ",",
                "http://a:1,b:2",
                "http://a:1 http://b:2",
                "http://a:99999",
                "http://a?x",
                IntStream.rangeClosed(0, Servers.MAX)
                        .mapToObj(n -> "http://h" + n)
                        .collect(Collectors.joining(",")))) {
            assertThatThrownBy(() -> Servers.parse(bad)).as(bad).isInstanceOf(RefusedException.class);
        }
    }

    private static Http client(String... urls) {
        return new Http(Servers.parse(String.join(",", urls)), "token", Duration.ofMinutes(1));
    }

    private String answering(String name, int status) throws IOException {
        return serve(exchange -> {
            if (!exchange.getRequestURI().getPath().equals(Failover.PING)) {
                calls.add(name);
            }
            exchange.sendResponseHeaders(status, -1);
            exchange.close();
        });
    }

    private String serve(HttpHandler handler) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", handler);
        server.start();
        started.add(server);
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }
}
