package dev.holdfast.server.http.filter;

import dev.holdfast.api.http.Problem;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.server.http.auth.Caller;
import dev.holdfast.server.http.common.Parameters;
import dev.holdfast.server.log.request.RefusalLog;
import dev.holdfast.server.support.Redaction;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.ServerResponseFilter;
import org.jspecify.annotations.Nullable;

/** Sees every answer, and has the refusal of a destructive request recorded before the caller gets it. */
record RefusedRequests(Caller caller, RefusalLog log) {
    private static final Logger LOG = Logger.getLogger(RefusedRequests.class);
    private static final Actor ANONYMOUS = new Actor("anonymous");
    private static final Pattern DESTRUCTIVE = Pattern.compile(
            "DELETE /v1/.*|POST /v1/(.*/salvage|.*/revert|nodes/[^/]+/replace|uninstall(/confirmations)?|upgrades/[^/]+/rollback|cluster/ring/recover|recover)/?",
            Pattern.DOTALL);

    static boolean isDestructive(String method, String path) {
        return DESTRUCTIVE.matcher(method + " " + path).matches();
    }

    /** A 5xx is a failure rather than a refusal, and what matched no route never had its token read. */
    @ServerResponseFilter
    public Uni<Void> observe(ContainerRequestContext request, ContainerResponseContext response) {
        if (response.getStatus() / 100 != 4 || !(response.getEntity() instanceof byte[] body)) {
            return Uni.createFrom().voidItem();
        }
        Problem problem = Json.read(body, Problem.class);
        if (problem.is(RefusalCode.ROUTE_NOT_FOUND) || problem.is(RefusalCode.METHOD_NOT_ALLOWED)) {
            return Uni.createFrom().voidItem();
        }
        String method = request.getMethod();
        String path = request.getUriInfo().getPath();
        if (!isDestructive(method, path)) {
            return Uni.createFrom().voidItem();
        }
        Optional<Actor> known = caller.actor();
        String note = known.isPresent() ? noteOf(request) : null;
        return Uni.createFrom()
                .completionStage(CompletableFuture.runAsync(
                        () -> {
                            try {
                                log.add(known.orElse(ANONYMOUS), method, path, note, problem);
                            } catch (RuntimeException e) {
                                LOG.warnf(
                                        "Could not record that %s %s was refused: %s",
                                        method, Refusal.quote(Redaction.ofAnySecret(path)), e);
                            }
                        },
                        Infrastructure.getDefaultWorkerPool()));
    }

    /** It may be the very thing that was refused. */
    private static @Nullable String noteOf(ContainerRequestContext request) {
        try {
            return Parameters.reason(request.getHeaderString("Holdfast-Reason"));
        } catch (RefusedException e) {
            return null;
        }
    }
}
