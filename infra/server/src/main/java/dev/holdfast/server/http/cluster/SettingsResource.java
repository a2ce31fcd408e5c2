package dev.holdfast.server.http.cluster;

import dev.holdfast.commands.ClusterCommand.ChangeSettings;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.cluster.SettingsPatch;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.store.Views;
import dev.holdfast.sagas.request.Intent;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.http.operation.ChangeHeaders;
import dev.holdfast.server.http.operation.Changes;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PATCH;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.jboss.resteasy.reactive.RestResponse;

/** The cluster's settings. */
@Path("/v1/settings")
public final class SettingsResource {
    private final Changes changes;
    private final ViewReader views;

    SettingsResource(Changes changes, ViewReader views) {
        this.changes = changes;
        this.views = views;
    }

    @GET
    @Operation(summary = "Read the settings")
    public RestResponse<Settings> getSettings() {
        ClusterSummary cluster = views.read(Views::cluster).orElseThrow();
        return Bodies.withETag(cluster.settings(), cluster.id(), cluster.revision());
    }

    @PATCH
    @Operation(summary = "Change the settings that are given")
    @RequestBodySchema(SettingsPatch.class)
    public CompletionStage<Response> changeSettings(@BeanParam ChangeHeaders headers, InputStream body) {
        SettingsPatch patch = Bodies.fromUser(body, SettingsPatch.class);
        return changes.submit(
                headers,
                List.of("settings", patch),
                current -> Intent.send(new ChangeSettings(
                        patch,
                        headers.ifMatch().on(current.cluster().orElseThrow().id()))));
    }
}
