package system.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import system.harness.PlainHttp.Answer;

/** Holds an exchange against the OpenAPI document that the server gives of itself. */
final class OpenApiContract {
    private final ObjectNode document;
    private final Map<JsonNode, JsonSchema> compiled = new ConcurrentHashMap<>();

    OpenApiContract(JsonNode served) {
        document = served.deepCopy();
        // Clients are told to expect new fields. Here, a field that the document lacks is a fault.
        document.at("/components/schemas").forEach(schema -> ((ObjectNode) schema).put("additionalProperties", false));
    }

    void checkAnswer(String method, String url, Answer answer) {
        JsonNode answers = route(method, url).path("responses");
        if (answers.isMissingNode()) {
            assertThat(answer.status())
                    .as("%s %s, which is not documented", method, url)
                    .isIn(400, 404, 405);
            return;
        }
        String status = Integer.toString(answer.status());
        String type = answer.header("Content-Type").replaceFirst(";.*", "");
        check(
                "the answer " + answer + " as " + type,
                answers.path(answers.has(status) ? status : "default")
                        .path("content")
                        .path(type)
                        .path("schema"),
                answer.json());
    }

    void checkRequest(String method, String url, JsonNode body) {
        check("the request " + body, route(method, url).at("/requestBody/content/application~1json/schema"), body);
    }

    private JsonNode route(String method, String url) {
        String path = url.replaceFirst("\\?.*", "");
        return document.path("paths").properties().stream()
                .filter(route -> path.matches(route.getKey().replaceAll("\\{\\w+}", "[^/]+")))
                .map(route -> route.getValue().path(method.toLowerCase(Locale.ROOT)))
                .findFirst()
                .orElse(document.missingNode());
    }

    private void check(String what, JsonNode schema, JsonNode value) {
        assertThat(schema.has("$ref")).as("OpenAPI describes %s", what).isTrue();
        assertThat(compiled.computeIfAbsent(schema, this::compile).validate(value))
                .as("where OpenAPI differs from %s", what)
                .isEmpty();
    }

    private JsonSchema compile(JsonNode reference) {
        ObjectNode schema = reference.deepCopy();
        schema.set("components", document.get("components"));
        return JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012).getSchema(schema);
    }
}
