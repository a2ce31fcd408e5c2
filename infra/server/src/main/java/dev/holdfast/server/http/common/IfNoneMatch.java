package dev.holdfast.server.http.common;

import jakarta.ws.rs.HeaderParam;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jspecify.annotations.Nullable;

/** What a {@code PUT} takes that can either make something or find it made. */
public final class IfNoneMatch {
    public static final String HEADER = "If-None-Match";

    @HeaderParam(HEADER)
    @Parameter(description = "With *, a name that is taken is refused with 412, even for the same request again.")
    public @Nullable String ifNoneMatch;

    public boolean isRequired() {
        if (ifNoneMatch != null && !ifNoneMatch.strip().equals("*")) {
            throw Parameters.invalid(HEADER, ifNoneMatch, "Give *, or leave the header out.");
        }
        return ifNoneMatch != null;
    }
}
