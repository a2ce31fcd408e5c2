package dev.holdfast.server.http.auth;

import dev.holdfast.commands.refusal.RefusedException;
import io.vertx.core.Vertx;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;

/** A stream of events has no end, so its token is checked for as long as it runs. */
final class OpenStreams {
    private static final Duration PAUSE = Duration.ofSeconds(2);

    private OpenStreams() {}

    static boolean isStream(Method route) {
        Produces types = route.getAnnotation(Produces.class);
        return types != null && List.of(types.value()).contains(MediaType.SERVER_SENT_EVENTS);
    }

    /** A check that merely fails, as while the database is away, cuts nothing off. */
    static void cutOffWhenRefused(RoutingContext exchange, Callable<?> check) {
        Vertx vertx = exchange.vertx();
        vertx.setTimer(PAUSE.toMillis(), timer -> {
            if (exchange.response().ended() || exchange.response().closed()) {
                return;
            }
            vertx.executeBlocking(check, false).onComplete(result -> {
                if (result.cause() instanceof RefusedException refused
                        && !refused.refusal().code().retryable()) {
                    exchange.response().reset();
                } else {
                    cutOffWhenRefused(exchange, check);
                }
            });
        });
    }
}
