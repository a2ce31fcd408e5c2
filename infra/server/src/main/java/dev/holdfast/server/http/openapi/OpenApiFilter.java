package dev.holdfast.server.http.openapi;

import dev.holdfast.server.http.common.Problems;
import org.eclipse.microprofile.openapi.OASFactory;
import org.eclipse.microprofile.openapi.OASFilter;
import org.eclipse.microprofile.openapi.models.OpenAPI;
import org.eclipse.microprofile.openapi.models.Operation;
import org.eclipse.microprofile.openapi.models.media.Content;
import org.eclipse.microprofile.openapi.models.responses.APIResponse;

/** Makes the generated document say what goes over the wire: how the vocabulary is spelled, and how changes and refusals answer. */
public final class OpenApiFilter implements OASFilter {
    private static final String JSON = "application/json";

    @Override
    public void filterOpenAPI(OpenAPI api) {
        api.getPaths()
                .getPathItems()
                .values()
                .forEach(path -> path.getOperations().values().forEach(OpenApiFilter::describeAnswers));
        api.addSecurityRequirement(OASFactory.createSecurityRequirement().addScheme("token"));
        api.getComponents().setSchemas(WireSchemas.all());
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
        operation.setTags(operation.getTags().stream()
                .map(tag -> tag.replace(" Resource", ""))
                .toList());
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
