package dev.holdfast.server.http;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.eclipse.microprofile.openapi.OASFactory;
import org.eclipse.microprofile.openapi.OASFilter;
import org.eclipse.microprofile.openapi.models.OpenAPI;
import org.eclipse.microprofile.openapi.models.Operation;
import org.eclipse.microprofile.openapi.models.media.Content;
import org.eclipse.microprofile.openapi.models.media.Schema;
import org.eclipse.microprofile.openapi.models.responses.APIResponse;

/** Makes the generated document say what goes over the wire: how the vocabulary is spelled, and how changes and refusals answer. */
public final class OpenApiFilter implements OASFilter {
    private static final String JSON = "application/json";

    @Override
    public void filterOpenAPI(OpenAPI api) {
        List.copyOf(api.getPaths().getPathItems().keySet()).stream()
                .filter(path -> path.startsWith("/agent/"))
                .forEach(api.getPaths()::removePathItem);
        api.getPaths()
                .getPathItems()
                .values()
                .forEach(path -> path.getOperations().values().forEach(OpenApiFilter::describeAnswers));
        api.addSecurityRequirement(OASFactory.createSecurityRequirement().addScheme("token"));
        Map<String, Schema> schemas = new TreeMap<>(api.getComponents().getSchemas());
        schemas.replaceAll(OpenApiFilter::asSpelled);
        api.getComponents().setSchemas(schemas);
    }

    private static void describeAnswers(Operation operation) {
        boolean isChange = operation.getParameters() != null
                && operation.getParameters().stream()
                        .anyMatch(parameter -> "Idempotency-Key".equals(parameter.getName()));
        if (isChange) {
            APIResponse conflict =
                    answer("The operation ended otherwise, or the request was refused.", JSON, "ChangeResult");
            conflict.getContent()
                    .addMediaType(
                            Problems.CONTENT_TYPE,
                            content(Problems.CONTENT_TYPE, "Problem").getMediaType(Problems.CONTENT_TYPE));
            operation.setResponses(OASFactory.createAPIResponses()
                    .addAPIResponse("200", answer("The operation succeeded within the wait.", JSON, "ChangeResult"))
                    .addAPIResponse("202", answer("The operation was accepted.", JSON, "ChangeResult"))
                    .addAPIResponse("409", conflict));
        }
        operation
                .getResponses()
                .addAPIResponse("default", answer("The request was refused.", Problems.CONTENT_TYPE, "Problem"));
        if (operation.getRequestBody() != null) {
            Content given = operation.getRequestBody().getContent();
            operation
                    .getRequestBody()
                    .setContent(OASFactory.createContent()
                            .addMediaType(
                                    JSON,
                                    given.getMediaTypes().values().iterator().next()));
        }
    }

    private static Schema asSpelled(String name, Schema schema) {
        if (schema.getEnumeration() != null) {
            return schema.enumeration(schema.getEnumeration().stream()
                    .<Object>map(constant ->
                            constant.toString().toLowerCase(Locale.ROOT).replace('_', '-'))
                    .toList());
        }
        boolean isText = schema.getProperties() != null
                && schema.getProperties().keySet().equals(Set.of("value"));
        return switch (name) {
            case "Size" ->
                OASFactory.createSchema()
                        .type(List.of(Schema.SchemaType.INTEGER, Schema.SchemaType.STRING))
                        .description("Bytes. A request may give a quantity such as 10Gi instead.");
            case "Epoch" ->
                OASFactory.createSchema().addType(Schema.SchemaType.INTEGER).format("int64");
            case "JsonNode" -> OASFactory.createSchema().addType(Schema.SchemaType.OBJECT);
            default -> isText ? OASFactory.createSchema().addType(Schema.SchemaType.STRING) : schema;
        };
    }

    private static APIResponse answer(String description, String mediaType, String schema) {
        return OASFactory.createAPIResponse().description(description).content(content(mediaType, schema));
    }

    private static Content content(String mediaType, String schema) {
        return OASFactory.createContent()
                .addMediaType(
                        mediaType,
                        OASFactory.createMediaType()
                                .schema(OASFactory.createSchema().ref(schema)));
    }
}
