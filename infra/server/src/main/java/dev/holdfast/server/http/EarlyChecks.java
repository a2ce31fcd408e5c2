package dev.holdfast.server.http;

import dev.holdfast.api.http.Problem;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import java.util.regex.Pattern;

/** Refuses, before anything is read, the requests that the framework would otherwise refuse without a problem document. */
final class EarlyChecks {
    private static final Pattern BAD_ESCAPE = Pattern.compile("%(?![0-9a-fA-F]{2})");

    void register(@Observes Router router) {
        router.route().order(Integer.MIN_VALUE).handler(EarlyChecks::check);
    }

    private static void check(RoutingContext context) {
        String length = context.request().getHeader("Content-Length");
        int limit = context.request().path().startsWith("/agent/") ? Bodies.AGENT_LIMIT_BYTES : Bodies.LIMIT_BYTES;
        if (length != null && Long.parseLong(length.strip()) > limit) {
            refuse(context, Bodies.tooLarge(limit));
        } else if (BAD_ESCAPE.matcher(context.request().uri()).find()) {
            refuse(
                    context,
                    RefusalCode.MALFORMED_REQUEST.because(
                            "The URL has a '%' that is not followed by two hex digits.",
                            "Write a literal '%' as %25."));
        } else {
            context.next();
        }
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
