package dev.holdfast.server.http.operation;

import dev.holdfast.sagas.request.IfMatch;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.QueryParam;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jspecify.annotations.Nullable;

/** What every change takes. */
public final class ChangeHeaders {
    @QueryParam("wait")
    @Parameter(description = "How long to wait for the operation to end, such as 30s. At most 10m.")
    public @Nullable String wait;

    @HeaderParam("Idempotency-Key")
    @Parameter(description = "A repeat with the same key, within 7 days, returns the first operation.")
    public @Nullable String idempotencyKey;

    @HeaderParam("If-Match")
    @Parameter(description = "An ETag, or just the ID in quotes.")
    public @Nullable String ifMatch;

    @HeaderParam("Holdfast-Reason")
    @Parameter(description = "Why, for the audit trail.")
    public @Nullable String reason;

    public IfMatch ifMatch() {
        return new IfMatch(ifMatch);
    }
}
