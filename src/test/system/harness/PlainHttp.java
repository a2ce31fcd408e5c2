package system.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.Map;

/** HTTP with none of the product's client in between, so that tests see what any caller would. */
public record PlainHttp(URI server, Map<String, String> headers) {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public record Answer(int status, HttpHeaders headers, String body) {
        public JsonNode json() {
            return Json.read(body.getBytes(UTF_8), JsonNode.class);
        }

        /** The value at a JSON pointer, which has to be there. */
        public String at(String pointer) {
            JsonNode value = json().at(pointer);
            if (value.isMissingNode()) {
                throw new AssertionError("There is no " + pointer + " in " + this);
            }
            return value.asText();
        }

        public String header(String name) {
            return headers.firstValue(name).orElse("");
        }

        @Override
        public String toString() {
            return status + " " + body;
        }
    }

    public PlainHttp with(String header, String value) {
        Map<String, String> more = new HashMap<>(headers);
        more.put(header, value);
        return new PlainHttp(server, more);
    }

    public PlainHttp as(String token) {
        return with("Authorization", "Bearer " + token);
    }

    public Answer get(String path) {
        return send("GET", path, "");
    }

    public Answer send(String method, String path, String body) {
        return send(method, path, body.getBytes(UTF_8));
    }

    public Answer send(String method, String path, byte[] body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(server + path))
                .timeout(Await.PATIENCE.multipliedBy(2))
                .method(method, HttpRequest.BodyPublishers.ofByteArray(body));
        if (body.length > 0) {
            request.header("Content-Type", "application/json");
        }
        headers.forEach(request::setHeader);
        HttpResponse<String> response =
                Unchecked.get(() -> CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString(UTF_8)));
        return new Answer(response.statusCode(), response.headers(), response.body());
    }
}
