package dev.holdfast.server.http.backup;

import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.api.http.BackupRequest;
import dev.holdfast.api.http.PromoteRequest;
import dev.holdfast.commands.backup.RestorePoint;
import dev.holdfast.commands.backup.Standby;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.projections.ViewQueries;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.flow.Runner;
import dev.holdfast.sagas.request.BackupRequests;
import dev.holdfast.sagas.request.Intent;
import dev.holdfast.server.http.auth.Allowed;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.http.common.IfNoneMatch;
import dev.holdfast.server.http.operation.ChangeHeaders;
import dev.holdfast.server.http.operation.Changes;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.runtime.backup.BackupCatalog;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.jspecify.annotations.Nullable;

/** A volume's backups, by their names, and the promotion of a standby. */
@Path("/v1/volumes/{name}")
@Consumes(MediaType.APPLICATION_JSON)
public final class VolumeBackupResource {
    private final Changes changes;
    private final BackupCatalog catalog;
    private final BackupReader backups;

    VolumeBackupResource(Changes changes, BackupCatalog catalog, BackupReader backups) {
        this.changes = changes;
        this.catalog = catalog;
        this.backups = backups;
    }

    @PUT
    @Path("backups/{backup}")
    @Allowed(Role.OPERATOR)
    @Operation(summary = "Back a volume up; the same request again is safe")
    @RequestBodySchema(BackupRequest.class)
    public CompletionStage<Response> takeBackup(
            @PathParam("name") String given,
            @PathParam("backup") String backup,
            @BeanParam ChangeHeaders headers,
            @BeanParam IfNoneMatch guard,
            InputStream body) {
        VolumeName name = new VolumeName(given);
        BackupName wanted = new BackupName(backup);
        BackupRequest request = Bodies.fromUser(body, BackupRequest.class);
        TargetName target = Bodies.required(request.target(), "target", "{\"target\": \"s3\"}");
        boolean onlyNew = guard.isRequired();
        return changes.toVolume(name, headers, List.of("backup", name, wanted, request), volume -> {
            TargetView found = BackupRequests.target(volume.views(), target);
            return BackupRequests.take(
                    volume,
                    found,
                    wanted,
                    request.snapshot(),
                    onlyNew,
                    catalog.list(found, volume.volume().id()));
        });
    }

    @DELETE
    @Path("backups/{backup}")
    @Allowed(Role.OPERATOR)
    @Operation(summary = "Delete a backup by its name, even if the volume is gone")
    public CompletionStage<Response> deleteBackupByName(
            @PathParam("name") String given,
            @PathParam("backup") String backup,
            @QueryParam("target") @Nullable String target,
            @BeanParam ChangeHeaders headers) {
        VolumeName name = new VolumeName(given);
        BackupName doomed = new BackupName(backup);
        return changes.submit(headers, List.of("delete-backup", name, doomed, String.valueOf(target)), current -> {
            List<TargetView> targets = target == null
                    ? current.targets()
                    : List.of(BackupRequests.target(current, new TargetName(target)));
            Optional<VolumeId> own = current.lastVolume(name).map(VolumeView::id);
            List<BackupInfo> named = backups.of(targets, catalog::list).stream()
                    .filter(each -> each.volume().equals(name)
                            && each.name().equals(doomed)
                            && own.map(each.volumeId()::equals).orElse(true))
                    .toList();
            if (named.isEmpty()) {
                return own.flatMap(volume -> current.lastDeletionOf(volume, doomed))
                        .map(deletion -> new Intent.Repeat(deletion.header().id()))
                        .orElseThrow(
                                () -> RefusalCode.BACKUP_NOT_FOUND.exception(
                                        name + " has no backup " + doomed + ".",
                                        "List them with 'holdfast backup list'. Delete one of an earlier volume of that name by its ID."));
            } else if (named.size() > 1) {
                throw RefusalCode.INVALID_VALUE.exception(
                        "That names several backups: "
                                + Runner.summary(named.stream()
                                        .map(each -> each.id() + " on " + each.target())
                                        .toList())
                                + ".",
                        "Name the target, or delete one by its ID.");
            }
            BackupInfo only = named.get(0);
            return BackupRequests.delete(
                    current, only.target(), only.id(), found -> catalog.list(found, only.volumeId()));
        });
    }

    @POST
    @Path("promote")
    @Allowed(Role.OPERATOR)
    @Operation(summary = "Have a standby follow the newest backup, and make it an ordinary volume")
    @RequestBodySchema(PromoteRequest.class)
    public CompletionStage<Response> promoteVolume(
            @PathParam("name") String given, @BeanParam ChangeHeaders headers, InputStream body) {
        VolumeName name = new VolumeName(given);
        boolean force =
                Boolean.TRUE.equals(Bodies.fromUser(body, PromoteRequest.class).force());
        return changes.toVolume(
                name,
                headers,
                List.of("promote", name, force),
                volume -> BackupRequests.promote(
                        volume,
                        volume.volume()
                                .layout()
                                .standby()
                                .filter(standby -> !force)
                                .map(standby -> newest(volume.views(), standby))
                                .orElse(null)));
    }

    private RestorePoint newest(ViewQueries views, Standby standby) {
        TargetView target = BackupRequests.target(views, standby.point().target());
        try {
            return BackupRequests.newestFor(
                    standby,
                    target,
                    catalog.list(target, standby.point().backup().volumeId()));
        } catch (RefusedException e) {
            throw RefusalCode.TARGET_FAILED.exception(
                    e.refusal().detail() + " It may hold a newer backup than the standby does.",
                    "Mend the target, or force the promotion to go on from the backup of "
                            + standby.point().takenAt() + ".");
        }
    }
}
