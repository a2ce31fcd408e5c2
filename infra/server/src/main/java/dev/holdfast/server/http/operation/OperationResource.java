package dev.holdfast.server.http.operation;

import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.Page;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.projections.store.OperationSearch;
import dev.holdfast.sagas.request.Lookups;
import dev.holdfast.sagas.request.OperationRequests;
import dev.holdfast.server.http.auth.Allowed;
import dev.holdfast.server.http.auth.Caller;
import dev.holdfast.server.http.common.PageQuery;
import dev.holdfast.server.http.common.Parameters;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.views.ViewReader;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jspecify.annotations.Nullable;

/** Operations. */
@Path("/v1/operations")
public final class OperationResource {

    private final Changes changes;
    private final ViewReader views;
    private final OperationReader operations;
    private final Caller caller;

    OperationResource(Changes changes, ViewReader views, OperationReader operations, Caller caller) {
        this.changes = changes;
        this.views = views;
        this.operations = operations;
        this.caller = caller;
    }

    @GET
    @Operation(summary = "List operations, oldest first unless told otherwise")
    public Page<OperationInfo> listOperations(
            @QueryParam("volume") @Nullable String volume,
            @QueryParam("node") @Parameter(description = "Operations on the node itself, such as its drain.") @Nullable
                    String node,
            @QueryParam("state") @Parameter(description = "States, separated by commas.") @Nullable String state,
            @QueryParam("id") @Parameter(description = "IDs, separated by commas.") @Nullable String ids,
            @QueryParam("order") @Parameter(description = "oldest or newest first.") @Nullable String order,
            @BeanParam PageQuery query) {
        OperationSearch search = new OperationSearch(
                volume == null ? null : new VolumeName(volume),
                node == null ? null : new NodeName(node),
                Parameters.choices("state", state, OperationState.class),
                Parameters.parts(ids).map(OperationId::new).toList());
        boolean newestFirst = Parameters.newestFirst(order);
        long after = Parameters.position(query.after);
        return query.page(
                limit -> views.read(current -> current.operations(search, newestFirst, after, limit)),
                operation -> operation.header().position(),
                operations::present);
    }

    @GET
    @Path("{id}")
    @Operation(summary = "Read an operation, waiting for its end if asked to")
    public CompletionStage<OperationInfo> getOperation(
            @PathParam("id") String id, @QueryParam("wait") @Nullable String wait) {
        return operations.await(new OperationId(id), Parameters.wait(wait));
    }

    /** The answer is about the operation that was cancelled, so here it is its success that is the conflict. */
    @POST
    @Path("{id}/cancel")
    @Allowed(Role.OPERATOR)
    @Operation(summary = "Stop an operation and undo it, if it is of a kind that can be")
    public CompletionStage<Response> cancelOperation(@PathParam("id") String given, @BeanParam ChangeHeaders headers) {
        OperationId id = new OperationId(given);
        AggregateType of =
                views.read(current -> Lookups.operation(current, id)).header().targetType();
        if (of != AggregateType.VOLUME && of != AggregateType.BACKUP_TARGET) {
            caller.require(Role.ADMIN, "Cancelling what is not a volume's operation");
        }
        return changes.submit(
                headers,
                List.of("cancel", id),
                current -> new Changes.Change(OperationRequests.cancel(current, id, headers.ifMatch())),
                state -> state != OperationState.SUCCEEDED);
    }
}
