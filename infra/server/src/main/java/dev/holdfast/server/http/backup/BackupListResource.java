package dev.holdfast.server.http.backup;

import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.api.http.Page;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.sagas.request.BackupRequests;
import dev.holdfast.server.http.common.PageQuery;
import dev.holdfast.server.runtime.backup.BackupCatalog;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import java.util.List;
import java.util.Objects;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jspecify.annotations.Nullable;

/** The list of backups, which is read from the targets. */
@Path("/v1/backups")
public final class BackupListResource {
    private final ViewReader views;
    private final BackupCatalog catalog;
    private final BackupReader backups;

    BackupListResource(ViewReader views, BackupCatalog catalog, BackupReader backups) {
        this.views = views;
        this.catalog = catalog;
        this.backups = backups;
    }

    @GET
    @Operation(summary = "List backups, oldest first, also of volumes that this cluster never had")
    public Page<BackupInfo> listBackups(
            @QueryParam("target") @Nullable String target,
            @QueryParam("volume") @Nullable String volume,
            @BeanParam PageQuery query) {
        VolumeName only = volume == null ? null : new VolumeName(volume);
        String after = Objects.requireNonNullElse(query.after, "");
        List<TargetView> targets = views.read(current ->
                target == null ? current.targets() : List.of(BackupRequests.target(current, new TargetName(target))));
        return query.page(
                limit -> backups.of(targets, catalog::list).stream()
                        .filter(backup -> (only == null || backup.volume().equals(only))
                                && BackupReader.cursorOf(backup).compareTo(after) > 0)
                        .limit(limit)
                        .toList(),
                BackupReader::cursorOf,
                found -> found);
    }
}
