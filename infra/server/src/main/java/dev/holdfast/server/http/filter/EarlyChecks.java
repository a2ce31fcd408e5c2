package dev.holdfast.server.http.filter;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.server.http.common.Bodies;
import dev.holdfast.server.http.common.Problems;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.ws.rs.core.MediaType;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.regex.Pattern;

/** Refuses, before anything is read, the requests that the framework would otherwise misread, or refuse without a problem document. */
final class EarlyChecks {
    /** The framework would take both "data;old" and "data/replicas/.." for the volume "data", and delete it. */
    private static final Pattern MISREAD_PATH = Pattern.compile("^(?!/)|;|/(\\.|%2[eE]){2}(/|$)");

    void register(@Observes Router router) {
        router.route().order(Integer.MIN_VALUE).handler(EarlyChecks::check);
    }

    private static void check(RoutingContext context) {
        HttpServerRequest request = context.request();
        try {
            checkUrl(request);
            checkLength(request);
        } catch (RefusedException e) {
            // The body is discarded rather than cut off, so that a client that is still sending gets the answer.
            request.handler(discarded -> {}).resume();
            Problems.answer(context, e.refusal());
            return;
        }
        if (!request.path().startsWith("/q/")) {
            // A route answers in one type only, and curl -d calls JSON a form, so there is nothing to negotiate.
            request.headers().set("Accept", MediaType.WILDCARD).set("Content-Type", MediaType.APPLICATION_JSON);
        }
        context.next();
    }

    private static void checkUrl(HttpServerRequest request) {
        try {
            new URI(request.uri());
        } catch (URISyntaxException e) {
            throw badUrl(request, e.getReason());
        }
        if (MISREAD_PATH.matcher(request.path()).find()) {
            throw badUrl(request, "A path starts with '/', and has no ';' or '..'");
        }
    }

    private static void checkLength(HttpServerRequest request) {
        String length = request.getHeader("Content-Length");
        int limit = Bodies.limitAt(request.path());
        if (length != null && Long.parseLong(length.strip()) > limit) {
            throw Bodies.tooLarge(limit).exception();
        }
    }

    private static RefusedException badUrl(HttpServerRequest request, String why) {
        return RefusalCode.MALFORMED_REQUEST.exception(
                "The URL " + Refusal.quote(request.uri()) + " is not valid. " + why + ".",
                "Percent-encode special characters, and write a literal '%' as %25.");
    }
}
