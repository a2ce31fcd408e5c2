package dev.holdfast.server.http;

import dev.holdfast.api.http.Problem;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.ws.rs.core.MediaType;
import java.net.URI;
import java.net.URISyntaxException;

/** Refuses, before anything is read, the requests that the framework would otherwise misread, or refuse without a problem document. */
final class EarlyChecks {

    void register(@Observes Router router) {
        router.route().order(Integer.MIN_VALUE).handler(EarlyChecks::check);
    }

    private static void check(RoutingContext context) {
        HttpServerRequest request = context.request();
        try {
            checkUrl(request);
            checkLength(request);
        } catch (RefusedException e) {
            refuse(context, e.refusal());
            return;
        }
        if (!request.path().startsWith("/q/")) {
            // The API speaks only JSON, and curl -d calls it a form, so there is nothing to negotiate.
            request.headers().set("Accept", MediaType.APPLICATION_JSON).set("Content-Type", MediaType.APPLICATION_JSON);
        }
        context.next();
    }

    private static void checkUrl(HttpServerRequest request) {
        try {
            new URI(request.uri());
        } catch (URISyntaxException e) {
            throw badUrl(request, e.getReason());
        }
        // The framework drops what follows a ';', so that deleting "data;old" would delete "data".
        if (request.path().contains(";")) {
            throw badUrl(request, "No path has a ';'");
        }
    }

    private static void checkLength(HttpServerRequest request) {
        String length = request.getHeader("Content-Length");
        int limit = request.path().startsWith("/agent/") ? Bodies.AGENT_LIMIT_BYTES : Bodies.LIMIT_BYTES;
        if (length != null && Long.parseLong(length.strip()) > limit) {
            throw Bodies.tooLarge(limit).exception();
        }
    }

    private static RefusedException badUrl(HttpServerRequest request, String why) {
        return RefusalCode.MALFORMED_REQUEST
                .because(
                        "The URL " + Refusal.quote(request.uri()) + " is not valid. " + why + ".",
                        "Percent-encode special characters, and write a literal '%' as %25.")
                .exception();
    }

    private static void refuse(RoutingContext context, Refusal refusal) {
        // The body is discarded rather than cut off, so that a client that is still sending gets to read the answer.
        context.request().handler(discarded -> {}).resume();
        context.response()
                .setStatusCode(refusal.code().status())
                .putHeader("Content-Type", Problems.CONTENT_TYPE)
                .end(Buffer.buffer(Json.write(Problem.of(refusal))));
    }
}
