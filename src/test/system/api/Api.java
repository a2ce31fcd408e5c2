package system.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.StreamSupport;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.PlainHttp;
import system.harness.PlainHttp.Answer;

/**
 * The API by plain HTTP, with every exchange held against the OpenAPI document. In a body that is given as text, a
 * single quote stands for a double one.
 */
record Api(PlainHttp http, OpenApiContract contract) {
    static final String WAIT = "?wait=" + Await.PATIENCE.toSeconds() + "s";
    static final String SMALL = "{'size': '1Mi', 'replicaCount': 1}";

    static Api of(Cluster cluster) {
        PlainHttp http = cluster.server().http();
        return new Api(
                http, new OpenApiContract(http.get("/q/openapi?format=json").json()));
    }

    static JsonNode json(String text) {
        return Json.read(bytes(text), JsonNode.class);
    }

    Api with(String header, String value) {
        return new Api(http.with(header, value), contract);
    }

    Answer get(String path) {
        return send("GET", path, "");
    }

    Answer send(String method, String path, String body) {
        Answer answer = send(method, path, bytes(body));
        if (answer.status() / 100 == 2 && !body.isEmpty()) {
            contract.checkRequest(method, path, json(body));
        }
        return answer;
    }

    Answer send(String method, String path, byte[] body) {
        Answer answer = http.send(method, path, body);
        contract.checkAnswer(method, path, answer);
        return answer;
    }

    JsonNode read(String path) {
        return expect(200, get(path)).json();
    }

    /** Makes a change without waiting, and returns its operation's ID. */
    String begin(String method, String path, String body) {
        return expect(202, send(method, path, body)).at("/operation/id");
    }

    /** Makes a change that has to succeed, and returns its operation. */
    JsonNode succeed(String method, String path, String body) {
        Answer answer = expect(200, send(method, path + WAIT, body));
        assertThat(answer.at("/operation/state")).isEqualTo("succeeded");
        return answer.json().get("operation");
    }

    /** Every item of a list, by following {@code next}. */
    List<JsonNode> all(String path) {
        JsonNode page = read(path);
        List<JsonNode> items = new ArrayList<>(items(page.get("items")));
        while (!page.get("next").isNull()) {
            page = read(path + (path.contains("?") ? "&" : "?") + "after="
                    + page.get("next").asText());
            items.addAll(items(page.get("items")));
        }
        return items;
    }

    static List<JsonNode> items(JsonNode array) {
        return array.valueStream().toList();
    }

    /** The text at a JSON pointer in each of the items. */
    static List<String> each(Iterable<JsonNode> items, String pointer) {
        return StreamSupport.stream(items.spliterator(), false)
                .map(item -> item.requiredAt(pointer).asText())
                .toList();
    }

    static Answer expect(int status, Answer answer) {
        assertThat(answer.status()).as("%s", answer).isEqualTo(status);
        return answer;
    }

    /** Requires a whole problem document, whose cause and fix between them say each of {@code words}. */
    static void assertRefused(Answer answer, int status, String code, String... words) {
        expect(status, answer);
        assertThat(answer.header("Content-Type")).startsWith("application/problem+json");
        assertThat(answer.at("/code")).as("%s", answer).isEqualTo(code);
        assertThat(answer.at("/status")).isEqualTo(Integer.toString(status));
        assertThat(answer.at("/retryable")).isIn("true", "false");
        assertThat(List.of(answer.at("/detail"), answer.at("/hint")))
                .allSatisfy(text -> assertThat(text).endsWith(".").doesNotContainPattern("\\p{Cc}|java\\.|Exception"));
        assertThat(List.of(words))
                .allSatisfy(word -> assertThat(answer.at("/detail") + " " + answer.at("/hint"))
                        .contains(word));
    }

    /** Requires these fields to have these values, and allows others beside them. */
    static void assertHas(JsonNode actual, String fields) {
        json(fields)
                .properties()
                .forEach(field -> assertThat(actual.get(field.getKey()))
                        .as("%s of %s", field.getKey(), actual)
                        .isEqualTo(field.getValue()));
    }

    private static byte[] bytes(String text) {
        return text.replace('\'', '"').getBytes(UTF_8);
    }
}
