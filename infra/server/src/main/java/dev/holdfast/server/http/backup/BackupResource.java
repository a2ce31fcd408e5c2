package dev.holdfast.server.http.backup;

import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.commands.TargetCommand.VerifyBackup;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.sagas.request.BackupRequests;
import dev.holdfast.sagas.request.Intent;
import dev.holdfast.server.http.auth.Allowed;
import dev.holdfast.server.http.operation.ChangeHeaders;
import dev.holdfast.server.http.operation.Changes;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.runtime.backup.BackupCatalog;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** Backups, by their target and ID. They may be of volumes that this cluster never had. */
@Path("/v1/backup-targets/{name}/backups/{id}")
@Consumes(MediaType.APPLICATION_JSON)
public final class BackupResource {
    private final Changes changes;
    private final ViewReader views;
    private final BackupCatalog catalog;
    private final BackupReader backups;

    BackupResource(Changes changes, ViewReader views, BackupCatalog catalog, BackupReader backups) {
        this.changes = changes;
        this.views = views;
        this.catalog = catalog;
        this.backups = backups;
    }

    @GET
    @Operation(summary = "Read a backup")
    public BackupInfo getBackup(@PathParam("name") String name, @PathParam("id") String given) {
        BackupId id = new BackupId(given);
        TargetView target = views.read(current -> BackupRequests.target(current, new TargetName(name)));
        return backups.of(List.of(target), each -> catalog.find(each, id)).stream()
                .filter(backup -> backup.id().equals(id))
                .findAny()
                .orElseThrow(() -> BackupRequests.notFound(target.name(), id));
    }

    @DELETE
    @Allowed(Role.OPERATOR)
    @Operation(summary = "Delete a backup, and free the space that no other needs")
    public CompletionStage<Response> deleteBackup(
            @PathParam("name") String name, @PathParam("id") String given, @BeanParam ChangeHeaders headers) {
        TargetName target = new TargetName(name);
        BackupId id = new BackupId(given);
        return changes.submit(
                headers,
                List.of("delete-backup", target, id),
                current -> BackupRequests.delete(current, target, id, found -> catalog.find(found, id)));
    }

    @POST
    @Path("verify")
    @Allowed(Role.OPERATOR)
    @Operation(summary = "Have a node read a backup through, and check every block")
    public CompletionStage<Response> verifyBackup(
            @PathParam("name") String name, @PathParam("id") String given, @BeanParam ChangeHeaders headers) {
        TargetName target = new TargetName(name);
        BackupId id = new BackupId(given);
        return changes.submit(headers, List.of("verify-backup", target, id), current -> {
            TargetView found = BackupRequests.target(current, target);
            Backup backup = BackupRequests.ready(found, catalog.find(found, id), id);
            return Intent.send(new VerifyBackup(target, backup.ref(), backup.name()));
        });
    }
}
