package dev.holdfast.api.client;

import dev.holdfast.api.http.Problem;
import dev.holdfast.api.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One JSON call with a bearer token. A refusal is a {@link ProblemException}; no answer is an {@link UncheckedIOException}. */
final class Http {

    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(5))
            .build();
    private final String base;
    private final String token;
    private final Duration patience;

    Http(URI server, String token, Duration patience) {
        this.patience = patience;
        this.base = server.toString().replaceAll("/+$", "");
        this.token = token;
    }

    /** {@code wait} is how long the server has been asked to hold the answer back. */
    byte[] call(String method, String path, @Nullable Object body, Map<String, String> headers, Duration wait) {
        HttpRequest.Builder request = request(method, path, body, wait);
        headers.forEach(request::header);
        HttpResponse<byte[]> response = send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
        check(response, response::body);
        return response.body();
    }

    /** For an answer that is read as it comes. The caller closes it. */
    InputStream open(String method, String path, @Nullable Object body) {
        HttpResponse<InputStream> response =
                send(request(method, path, body, Duration.ZERO).build(), HttpResponse.BodyHandlers.ofInputStream());
        check(response, () -> {
            try (InputStream problem = response.body()) {
                return problem.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        return response.body();
    }

    private HttpRequest.Builder request(String method, String path, @Nullable Object body, Duration wait) {
        return HttpRequest.newBuilder(URI.create(base + path))
                .timeout(patience.plus(wait))
                .header("Authorization", "Bearer " + token)
                .header("Content-Type", "application/json")
                .method(
                        method,
                        body == null
                                ? HttpRequest.BodyPublishers.noBody()
                                : HttpRequest.BodyPublishers.ofByteArray(Json.write(body)));
    }

    private void check(HttpResponse<?> response, Supplier<byte[]> body) {
        String type = response.headers().firstValue("Content-Type").orElse("");
        if (type.startsWith("application/problem+json")) {
            throw new ProblemException(Json.read(body.get(), Problem.class));
        }
        // A 409 that is no problem document carries an operation that did not succeed.
        if (response.statusCode() / 100 != 2 && response.statusCode() != 409) {
            throw new UncheckedIOException(new UnexpectedStatusException(base, response.statusCode()));
        }
    }

    private <T> HttpResponse<T> send(HttpRequest request, HttpResponse.BodyHandler<T> handler) {
        try {
            return client.send(request, handler);
        } catch (IOException e) {
            throw new UncheckedIOException(new IOException("No answer from " + base, e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UncheckedIOException(new IOException("Interrupted while calling " + base, e));
        }
    }
}
