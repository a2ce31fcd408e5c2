package dev.holdfast.api.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.http.Problem;
import dev.holdfast.api.json.Json;
import dev.holdfast.host.tls.TlsFailure;
import dev.holdfast.host.tls.TrustedServers;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.StringJoiner;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** One JSON call with a bearer token. A refusal is a {@link ProblemException}; no answer is an {@link UncheckedIOException}. */
final class Http {

    private final HttpClient client;
    private final Failover failover;
    private final String token;
    private final Duration timeout;

    Http(Servers servers, String token, Duration timeout) {
        this.timeout = timeout;
        this.failover = new Failover(servers, this::ping);
        this.token = token;
        HttpClient.Builder builder =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(Duration.ofSeconds(5));
        boolean plain = servers.urls().stream().allMatch(url -> "http".equalsIgnoreCase(url.getScheme()));
        this.client = (plain
                        ? builder.sslContext(new NoTls()).sslParameters(new SSLParameters())
                        : builder.sslContext(TrustedServers.contextFor(token)))
                .build();
    }

    /** The JDK's client insists on a context, and making a real one is a fifth of a short command's time. This one makes no connection. */
    private static final class NoTls extends SSLContext {
        NoTls() {
            super(null, null, "none");
        }
    }

    /** {@code wait} is how long the server has been asked to hold the answer back. */
    byte[] call(String method, String path, @Nullable Object body, Map<String, String> headers, Duration wait) {
        boolean repeatable =
                method.equals("GET") || path.startsWith("/agent/") || headers.containsKey("Idempotency-Key");
        return failover.call(repeatable, server -> {
            HttpRequest.Builder request = request(server, method, path, body, wait);
            headers.forEach(request::header);
            HttpResponse<byte[]> response = send(server, request.build(), HttpResponse.BodyHandlers.ofByteArray());
            check(server, response, response::body);
            return response.body();
        });
    }

    <T> T get(String path, Duration wait, Class<T> answer) {
        return Answers.read(call("GET", path, null, Map.of(), wait), answer);
    }

    /** The one that answered last. */
    String server() {
        return failover.servers().inUse().base();
    }

    /** For an answer that is read as it comes. The caller closes it. */
    InputStream open(String method, String path, @Nullable Object body) {
        return failover.call(method.equals("GET"), server -> {
            HttpRequest request =
                    request(server, method, path, body, Duration.ZERO).build();
            HttpResponse<InputStream> response = send(server, request, HttpResponse.BodyHandlers.ofInputStream());
            check(server, response, () -> {
                try (InputStream problem = response.body()) {
                    return problem.readAllBytes();
                }
            });
            return response.body();
        });
    }

    private void ping(ServerState server) {
        HttpRequest.Builder ping = request(server, "GET", Failover.PING, null, Duration.ZERO);
        send(server, ping.timeout(Failover.PING_PATIENCE).build(), HttpResponse.BodyHandlers.discarding());
    }

    private HttpRequest.Builder request(
            ServerState server, String method, String path, @Nullable Object body, Duration wait) {
        TlsFailure.ifExposing(token, URI.create(server.base())).ifPresent(failure -> {
            throw new UncheckedIOException(failure);
        });
        return HttpRequest.newBuilder(URI.create(server.base() + path))
                .timeout(timeout.plus(wait))
                .header("Authorization", "Bearer " + token)
                .header("Content-Type", "application/json")
                .method(
                        method,
                        body == null
                                ? HttpRequest.BodyPublishers.noBody()
                                : HttpRequest.BodyPublishers.ofByteArray(Json.write(body)));
    }

    private void check(ServerState server, HttpResponse<?> response, IOSupplier<byte[]> body) {
        response.headers().firstValue("Retry-After").map(RetryAfter::parse).ifPresent(server::rest);
        String type = response.headers().firstValue("Content-Type").orElse("");
        if (type.startsWith("application/problem+json")) {
            throw new ProblemException(Json.read(Uncheck.get(body), Problem.class));
        }
        // A 409 that is no problem document carries an operation that did not succeed.
        if (response.statusCode() / 100 != 2 && response.statusCode() != 409) {
            throw new UncheckedIOException(new UnexpectedStatusException(server.base(), response.statusCode()));
        }
    }

    private <T> HttpResponse<T> send(ServerState server, HttpRequest request, HttpResponse.BodyHandler<T> handler) {
        try {
            HttpResponse<T> response = client.send(request, handler);
            server.heard();
            return response;
        } catch (IOException e) {
            throw new UncheckedIOException(TlsFailure.in(e, server.base())
                    .orElseGet(() -> new IOException("No answer from " + server.base(), e)));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UncheckedIOException(new IOException("Interrupted while calling " + server.base(), e));
        }
    }

    /** A parameter that is null is left out. */
    static String url(String path, Map<String, ? extends @Nullable Object> query) {
        StringJoiner url = new StringJoiner("&", path + "?", "").setEmptyValue(path);
        query.forEach((key, value) -> {
            if (value != null) {
                url.add(key + "=" + URLEncoder.encode(value.toString(), UTF_8));
            }
        });
        return url.toString();
    }
}
