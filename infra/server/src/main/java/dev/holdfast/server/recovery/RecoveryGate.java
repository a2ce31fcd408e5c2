package dev.holdfast.server.recovery;

import dev.holdfast.server.auth.Allowed;
import dev.holdfast.server.auth.Caller;
import dev.holdfast.server.auth.Role;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ResourceInfo;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** Refuses what has to wait for a recovery. Reads go on, if there is a log to read. */
final class RecoveryGate {
    private static final Pattern OPEN = Pattern.compile(
            "/v1/(recover(/export)?|join-tokens|whoami|console/[a-z-]+)/?|/agent/v1/(notes|survey|return)");

    private final Lineage lineage;
    private final Latecomers latecomers;
    private final Caller caller;

    RecoveryGate(Lineage lineage, Latecomers latecomers, Caller caller) {
        this.lineage = lineage;
        this.latecomers = latecomers;
        this.caller = caller;
    }

    @ServerRequestFilter(priority = jakarta.ws.rs.Priorities.AUTHORIZATION)
    public void check(ContainerRequestContext request, ResourceInfo route) {
        if (OPEN.matcher(request.getUriInfo().getPath()).matches()) {
            return;
        }
        Allowed allowed = route.getResourceMethod().getAnnotation(Allowed.class);
        Optional<String> reason = lineage.held()
                .filter(unused ->
                        !request.getMethod().equals("GET") || lineage.cluster().isEmpty())
                .map(Lineage.Hold::reason)
                .or(() -> allowed != null && allowed.value() == Role.NODE
                        ? latecomers.reasonFor(caller.node().id())
                        : Optional.empty());
        if (reason.isPresent()) {
            throw Lineage.pending(reason.get()).exception();
        }
    }
}
