package dev.holdfast.server.http.common;

import dev.holdfast.api.http.Problem;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.server.support.Sql;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Turns every failure into a problem document. */
public final class Problems {
    public static final String CONTENT_TYPE = "application/problem+json";

    private static final Logger LOG = Logger.getLogger(Problems.class);

    @ServerExceptionMapper
    public Response anything(Throwable failure) {
        return respond(explain(failure));
    }

    @ServerExceptionMapper
    public Response routing(WebApplicationException failure, HttpServerRequest request) {
        String path = Refusal.quote(request.path());
        String routes = "The routes are listed at /q/openapi.";
        return respond(
                switch (failure.getResponse().getStatus()) {
                    case 404 -> RefusalCode.ROUTE_NOT_FOUND.because("There is no route " + path + ".", routes);
                    case 405 ->
                        RefusalCode.METHOD_NOT_ALLOWED.because(
                                "The route " + path + " does not take " + request.method() + ".", routes);
                    default ->
                        RefusalCode.MALFORMED_REQUEST.because(
                                "The request cannot be served: " + failure.getMessage() + ".",
                                "Send and accept application/json.");
                });
    }

    public static Refusal explain(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof RefusedException refused) {
                return refused.refusal();
            }
        }
        if (Sql.isPassing(failure)) {
            LOG.warnf("A request failed for now: %s", failure);
            return RefusalCode.UNAVAILABLE.because(
                    "The database is unavailable or busy.", "Try again; with an Idempotency-Key, a repeat is safe.");
        }
        LOG.error("A request failed", failure);
        return RefusalCode.INTERNAL_ERROR.because("The server met an error.", "See the server's log.");
    }

    private static Response respond(Refusal refusal) {
        Response.ResponseBuilder response =
                Response.status(refusal.code().status()).type(CONTENT_TYPE).entity(Json.write(Problem.of(refusal)));
        if (refusal.code() == RefusalCode.UNAUTHENTICATED) {
            response.header("WWW-Authenticate", "Bearer");
        } else if (refusal.code() == RefusalCode.UNAVAILABLE) {
            response.header("Retry-After", 1);
        }
        return response.build();
    }

    /** For a refusal before the request has reached the framework. */
    public static void answer(RoutingContext exchange, Refusal refusal) {
        exchange.response()
                .setStatusCode(refusal.code().status())
                .putHeader("Content-Type", CONTENT_TYPE)
                .end(Buffer.buffer(Json.write(Problem.of(refusal))));
    }
}
