package dev.holdfast.server.http.backup;

import dev.holdfast.api.http.Page;
import dev.holdfast.api.http.TargetInfo;
import dev.holdfast.api.http.TargetRequest;
import dev.holdfast.backup.Target;
import dev.holdfast.commands.TargetCommand.SetTarget;
import dev.holdfast.commands.backup.TargetAddress;
import dev.holdfast.commands.backup.TargetSecrets;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.sagas.request.BackupRequests;
import dev.holdfast.sagas.request.Intent;
import dev.holdfast.server.http.auth.Allowed;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.http.common.PageQuery;
import dev.holdfast.server.http.common.Parameters;
import dev.holdfast.server.http.operation.ChangeHeaders;
import dev.holdfast.server.http.operation.Changes;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.runtime.backup.BackupCatalog;
import dev.holdfast.server.runtime.backup.ControlPlaneBackups;
import dev.holdfast.server.runtime.backup.TargetCalls;
import dev.holdfast.server.runtime.backup.TargetSecretStore;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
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
import java.util.stream.Stream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBodySchema;
import org.jspecify.annotations.Nullable;

/** Backup targets. */
@Path("/v1/backup-targets")
@Consumes(MediaType.APPLICATION_JSON)
public final class TargetResource {
    private static final int MAX_TARGETS = 64;

    private static final int MAX_SECRET_LENGTH = 1024;
    private static final String EXAMPLE = "{\"url\": \"s3://bucket/prefix\", \"passphrase\": \"...\"}";

    private final Changes changes;
    private final ViewReader views;
    private final BackupCatalog catalog;
    private final TargetSecretStore secrets;
    private final ControlPlaneBackups ownBackups;

    private record Checked(String storeId, TargetSecrets secrets) {}

    TargetResource(
            Changes changes,
            ViewReader views,
            BackupCatalog catalog,
            TargetSecretStore secrets,
            ControlPlaneBackups ownBackups) {
        this.changes = changes;
        this.views = views;
        this.catalog = catalog;
        this.secrets = secrets;
        this.ownBackups = ownBackups;
    }

    @GET
    @Operation(summary = "List the backup targets, by name")
    public Page<TargetInfo> listTargets(@BeanParam PageQuery query) {
        String after = Parameters.afterName(query.after);
        return query.page(
                limit -> views.read(Views::targets).stream()
                        .filter(target -> target.name().value().compareTo(after) > 0)
                        .limit(limit)
                        .toList(),
                TargetView::name,
                found -> found.stream().map(this::present).toList());
    }

    @GET
    @Path("{name}")
    @Operation(summary = "Read a backup target")
    public TargetInfo getTarget(@PathParam("name") String given) {
        return present(views.read(current -> BackupRequests.target(current, new TargetName(given))));
    }

    @PUT
    @Path("{name}")
    @Allowed(Role.ADMIN)
    @Operation(summary = "Add a backup target, or change its address or credentials")
    @RequestBodySchema(TargetRequest.class)
    public CompletionStage<Response> setTarget(
            @PathParam("name") String given, @BeanParam ChangeHeaders headers, InputStream body) {
        TargetName name = new TargetName(given);
        TargetRequest request = Bodies.fromUser(body, TargetRequest.class);
        TargetAddress address =
                new TargetAddress(Bodies.required(request.url(), "url", EXAMPLE), request.endpoint(), request.region());
        List<TargetView> all = views.read(Views::targets);
        Optional<TargetView> old =
                all.stream().filter(target -> target.name().equals(name)).findAny();
        if (old.isEmpty() && all.size() >= MAX_TARGETS) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "The cluster has " + MAX_TARGETS + " backup targets, which is the limit.", "Remove one first.");
        }
        Checked checked = check(name, address, request, old.isEmpty());
        for (TargetView other : all) {
            if (!other.name().equals(name) && other.setting().storeId().equals(checked.storeId())) {
                throw RefusalCode.NAME_TAKEN.exception(
                        address.url() + " is the backup target " + other.name() + " already.", "Use that name.");
            }
        }
        return changes.submit(
                headers,
                List.of("set-target", name, address),
                current -> new Changes.Change(
                        Intent.send(new SetTarget(name, address, checked.storeId())),
                        () -> secrets.put(name, checked.storeId(), checked.secrets())),
                OperationState.SUCCEEDED::equals);
    }

    @DELETE
    @Path("{name}")
    @Allowed(Role.ADMIN)
    @Operation(summary = "Forget a backup target and its secrets; its backups stay")
    public CompletionStage<Response> removeTarget(
            @PathParam("name") String given,
            @QueryParam("force") @Nullable String forced,
            @BeanParam ChangeHeaders headers) {
        boolean force = Parameters.flag("force", forced);
        TargetName name = new TargetName(given);
        return changes.submit(
                headers,
                List.of("remove-target", name, force),
                current -> new Changes.Change(
                        BackupRequests.removeTarget(current, name, force), () -> secrets.remove(name)),
                OperationState.SUCCEEDED::equals);
    }

    /** An empty place becomes a target only under a new name, so that a mistyped address cannot pass for the old one. */
    private static Checked check(TargetName name, TargetAddress address, TargetRequest request, boolean isNew) {
        String passphrase = Bodies.required(request.passphrase(), "passphrase", EXAMPLE);
        if (passphrase.isBlank()
                || Stream.of(passphrase, request.accessKey(), request.secretKey())
                        .anyMatch(secret -> secret != null && secret.length() > MAX_SECRET_LENGTH)) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "The passphrase is empty, or a secret has more than " + MAX_SECRET_LENGTH + " characters.",
                    "Use a long random passphrase, and keep it outside the cluster.");
        }
        return new TargetCalls("The backup target " + name).call(() -> {
            TargetSecrets unlocked =
                    Target.unlock(address, passphrase, request.accessKey(), request.secretKey(), isNew);
            try (Target target = Target.open(address, unlocked)) {
                target.checkWritable();
                return new Checked(target.id(), unlocked);
            }
        });
    }

    private TargetInfo present(TargetView target) {
        TargetAddress address = target.setting().address();
        return new TargetInfo(
                target.name(),
                address.url(),
                address.endpoint(),
                address.region(),
                target.addedAt(),
                catalog.trouble(target).orElse(null),
                ownBackups.of(target));
    }
}
