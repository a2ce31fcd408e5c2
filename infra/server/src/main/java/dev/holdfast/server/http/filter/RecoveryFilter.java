package dev.holdfast.server.http.filter;

import dev.holdfast.server.http.auth.Caller;
import dev.holdfast.server.http.auth.RouteRoles;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.runtime.auth.Role;
import dev.holdfast.server.runtime.recovery.NodeLogCheck;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ResourceInfo;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** Refuses what has to wait for a recovery. Reads go on, if there is a log to read. */
record RecoveryFilter(RecoveryState recoveryState, NodeLogCheck logCheck, Caller caller) {
    private static final Pattern OPEN = Pattern.compile(
            "/v1/(recover(/export)?|join-tokens|whoami|console/[a-z-]+)/?|/agent/v1/(notes|survey|return)");

    @ServerRequestFilter(priority = Priorities.AUTHORIZATION)
    public void check(ContainerRequestContext request, ResourceInfo route) {
        if (OPEN.matcher(request.getUriInfo().getPath()).matches()) {
            return;
        }

        Optional<String> reason = recoveryState
                .held()
                .filter(unused -> !request.getMethod().equals("GET")
                        || recoveryState.cluster().isEmpty())
                .map(RecoveryState.Hold::reason)
                .or(() -> RouteRoles.of(route.getResourceMethod()) == Role.NODE
                        ? logCheck.reasonFor(caller.node().id())
                        : Optional.empty());
        if (reason.isPresent()) {
            throw RecoveryState.pending(reason.get()).exception();
        }
    }
}
