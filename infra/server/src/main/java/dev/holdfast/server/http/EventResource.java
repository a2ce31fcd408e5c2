package dev.holdfast.server.http;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.Page;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.StoredEvent;
import dev.holdfast.server.view.ViewReader;
import io.smallrye.common.annotation.Blocking;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.util.HexFormat;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.jspecify.annotations.Nullable;

/** The audit trail. */
@Path("/v1/events")
@Produces(MediaType.APPLICATION_JSON)
@Blocking
public final class EventResource {
    private final ViewReader views;
    private final EventLog log;

    EventResource(ViewReader views, EventLog log) {
        this.views = views;
        this.log = log;
    }

    @GET
    @Operation(summary = "List events by position; a name covers every volume that ever had it")
    public Page<EventInfo> listEvents(
            @QueryParam("volume") @Nullable String volume,
            @QueryParam("operation") @Nullable String operation,
            @BeanParam PageQuery query) {
        VolumeName name = volume == null ? null : new VolumeName(volume);
        OperationId id = operation == null ? null : new OperationId(operation);
        long after = Parameters.position(query.after);
        return query.page(
                limit -> views.read(current -> current.audit(name, id, after, limit)),
                position -> position,
                positions ->
                        log.at(positions).stream().map(EventResource::present).toList());
    }

    private static EventInfo present(StoredEvent stored) {
        Logged logged = stored.decode();
        Recorded recorded = logged.recorded();
        Origin origin = recorded.origin();
        return new EventInfo(
                logged.position(),
                recorded.id(),
                stored.publicType(),
                logged.aggregateType(),
                logged.aggregateId(),
                logged.sequence(),
                recorded.subject(),
                logged.time(),
                origin.actor(),
                origin.initiatedBy(),
                origin.operationId(),
                origin.causedBy(),
                HexFormat.of().formatHex(stored.hash()),
                Json.read(stored.payload(), JsonNode.class));
    }
}
