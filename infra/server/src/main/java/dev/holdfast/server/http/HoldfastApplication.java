package dev.holdfast.server.http;

import dev.holdfast.api.http.ChangeResult;
import dev.holdfast.api.http.Problem;
import jakarta.ws.rs.core.Application;
import org.eclipse.microprofile.openapi.annotations.Components;
import org.eclipse.microprofile.openapi.annotations.OpenAPIDefinition;
import org.eclipse.microprofile.openapi.annotations.info.Info;
import org.eclipse.microprofile.openapi.annotations.media.Schema;

/** Names the schemas that {@link OpenApiFilter} refers to and no route's signature does. */
@OpenAPIDefinition(
        info = @Info(title = "Holdfast", version = "1"),
        components =
                @Components(
                        schemas = {
                            @Schema(name = "ChangeResult", implementation = ChangeResult.class),
                            @Schema(name = "Problem", implementation = Problem.class)
                        }))
public class HoldfastApplication extends Application {}
