package dev.holdfast.server.http.auth;

import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.runtime.auth.Credentials;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.runtime.auth.TokenOwner;
import dev.holdfast.server.runtime.node.Liveness;
import dev.holdfast.server.runtime.node.RunningAgents;
import dev.holdfast.server.runtime.tls.SecuritySettings;
import dev.holdfast.server.runtime.token.Sessions;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ResourceInfo;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** Lets no request reach a route without a token whose role includes that route's. */
record Authentication(
        RecoveryState recoveryState,
        Credentials credentials,
        SecuritySettings security,
        Caller caller,
        Liveness liveness,
        Sessions sessions,
        RunningAgents agents) {
    private static final Pattern BEARER = Pattern.compile("bearer +(\\S+)\\s*", Pattern.CASE_INSENSITIVE);

    @ServerRequestFilter(priority = Priorities.AUTHENTICATION)
    public void authenticate(ContainerRequestContext request, ResourceInfo route, RoutingContext exchange) {
        Role needed = RouteRoles.of(route.getResourceMethod());
        Matcher bearer = BEARER.matcher(Objects.requireNonNullElse(request.getHeaderString("Authorization"), ""));
        if (!bearer.matches()) {
            throw RefusalCode.UNAUTHENTICATED.exception("The request has no bearer token.", hint(needed));
        }
        String token = bearer.group(1);
        String path = request.getUriInfo().getPath();
        TokenOwner owner = identify(token, path, needed);
        caller.is(owner);
        if (owner.role() == Role.REMOVED) {
            liveness.turnedAway(caller.node().id());
            throw caller.node().removedRefusal().exception();
        }
        caller.require(needed, "This route");
        String instance = request.getHeaderString(AgentProtocol.INSTANCE);
        if (needed == Role.NODE && instance != null && !instance.equals(owner.instance())) {
            agents.admit(
                    caller.node(),
                    owner.instance(),
                    instance,
                    exchange.request().remoteAddress().host());
        }
        if (OpenStreams.isStream(route.getResourceMethod())) {
            OpenStreams.cutOffWhenRefused(exchange, () -> identify(token, path, needed));
        }
    }

    private TokenOwner identify(String bearer, String path, Role needed) {
        String token = sessions.tokenBehind(bearer, path);
        return credentials
                .find(token, needed)
                .or(() -> security.oidc().flatMap(issuer -> issuer.verify(token)))
                .orElseThrow(() -> unknown(needed).exception());
    }

    /** A database that was restored or lost lacks credentials, and an agent that is told so would end. */
    private Refusal unknown(Role needed) {
        return needed == Role.NODE && recoveryState.isHeld()
                ? RefusalCode.RECOVERY_PENDING.because(
                        "The server waits for a recovery, and does not know this node's credential.",
                        "Give the agent a new join token, from 'holdfast node token'.")
                : RefusalCode.UNAUTHENTICATED.because(
                        "The token is unknown, has expired or was revoked.", hint(needed));
    }

    static String hint(Role needed) {
        return switch (needed) {
            case VIEWER, OPERATOR, ADMIN ->
                "Send 'Authorization: Bearer <token>', with one from 'holdfast token create NAME --role "
                        + TypeNames.spell(needed) + "', or from admin.token in the server's data directory.";
            case JOIN -> "Get a join token with 'holdfast node token'.";
            case NODE, REMOVED -> "Point the agent at the server of the cluster that it joined.";
        };
    }
}
