package dev.holdfast.server.http.token;

import dev.holdfast.api.http.ConsolePass;
import dev.holdfast.api.http.SignedOut;
import dev.holdfast.server.http.auth.Allowed;
import dev.holdfast.server.http.auth.Caller;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.runtime.token.Sessions;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** Signing in to the web console, and out of it. */
@Path("/v1/console")
public final class SignInResource {
    private final Sessions sessions;
    private final Caller caller;

    SignInResource(Sessions sessions, Caller caller) {
        this.sessions = sessions;
        this.caller = caller;
    }

    @POST
    @Allowed(Role.VIEWER)
    @Path("tickets")
    @Operation(summary = "Make a ticket that buys one console session within two minutes")
    public ConsolePass createTicket(@Context HttpHeaders headers) {
        return sessions.ticketFor(bearer(headers), caller.origin().actor());
    }

    @POST
    @Allowed(Role.VIEWER)
    @Path("sessions")
    @Operation(summary = "Exchange a ticket or a token for a console session of twelve hours")
    public ConsolePass createSession(@Context HttpHeaders headers) {
        return sessions.sessionFor(bearer(headers), caller.origin().actor());
    }

    @POST
    @Allowed(Role.VIEWER)
    @Path("sign-out")
    @Operation(summary = "End the console session that the request comes with")
    public SignedOut signOut(@Context HttpHeaders headers) {
        return new SignedOut(sessions.end(bearer(headers)));
    }

    /** The request has been authenticated, so the header is there and well formed. */
    private static String bearer(HttpHeaders headers) {
        return headers.getHeaderString("Authorization").strip().replaceFirst("^\\S+ +", "");
    }
}
