package dev.holdfast.server.http.audit;

import dev.holdfast.projections.audit.Search;
import jakarta.ws.rs.QueryParam;
import java.time.Instant;
import java.time.ZoneOffset;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jspecify.annotations.Nullable;

/** What the audit trail is searched by. */
public final class EventQuery {
    @QueryParam("volume")
    @Parameter(description = "Every volume that ever had this name.")
    public @Nullable String volume;

    @QueryParam("node")
    @Parameter(description = "Events of this node, or that name it, or that its agent reported.")
    public @Nullable String node;

    @QueryParam("operation")
    public @Nullable String operation;

    @QueryParam("actor")
    @Parameter(description = "Who sent the command.")
    public @Nullable String actor;

    @QueryParam("initiatedBy")
    @Parameter(description = "Who started the operation.")
    public @Nullable String initiatedBy;

    @QueryParam("type")
    @Parameter(description = "Types such as volume.deleted, or families such as rebuild, separated by commas.")
    public @Nullable String type;

    @QueryParam("since")
    @Parameter(description = "From this time on, such as 2026-03-04 or '2h ago'. Without a zone it is UTC.")
    public @Nullable String since;

    @QueryParam("until")
    @Parameter(description = "Up to this time, or the end of this day or month.")
    public @Nullable String until;

    Search search() {
        return Search.parse(
                volume, node, operation, actor, initiatedBy, type, since, until, Instant.now(), ZoneOffset.UTC);
    }
}
