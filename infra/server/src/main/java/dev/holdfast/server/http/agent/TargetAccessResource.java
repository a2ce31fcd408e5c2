package dev.holdfast.server.http.agent;

import dev.holdfast.api.agent.BackupProtocol;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.sagas.request.BackupRequests;
import dev.holdfast.server.http.auth.Allowed;
import dev.holdfast.server.http.auth.Caller;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.runtime.backup.TargetSecretStore;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.io.InputStream;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The server's side of {@link BackupProtocol}. */
@Path("/")
@Allowed(Role.NODE)
public final class TargetAccessResource {
    private final Caller caller;
    private final ViewReader views;
    private final TargetSecretStore secrets;

    TargetAccessResource(Caller caller, ViewReader views, TargetSecretStore secrets) {
        this.caller = caller;
        this.views = views;
        this.secrets = secrets;
    }

    @POST
    @Path(BackupProtocol.ACCESS)
    public BackupProtocol.Access targetAccess(InputStream body) {
        OrderId id = Bodies.fromAgent(body, BackupProtocol.Ask.class).orderId();
        Order.WithTarget order = views
                .read(current -> current.openOrders(caller.node().id()))
                .stream()
                .filter(open -> open.id().equals(id) && open.order() instanceof Order.WithTarget)
                .map(open -> (Order.WithTarget) open.order())
                .findAny()
                .orElseThrow(() -> RefusalCode.FORBIDDEN.exception(
                        caller.node() + " has no open order " + id + " that needs a backup target.",
                        "It gets a target's secrets only for such an order."));
        TargetView target = views.peek(current -> BackupRequests.target(current, order.target()));
        return new BackupProtocol.Access(
                target.setting().address(),
                secrets.of(target),
                order instanceof Order.UploadBackup upload ? takenAt(upload) : null);
    }

    private @Nullable Instant takenAt(Order.UploadBackup order) {
        return views.peek(current -> current.volume(order.volumeId()))
                .flatMap(volume -> volume.layout().find(order.snapshotId()))
                .map(Snapshot::takenAt)
                .orElse(null);
    }
}
