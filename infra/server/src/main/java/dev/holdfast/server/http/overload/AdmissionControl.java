package dev.holdfast.server.http.overload;

import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.server.http.common.Problems;
import dev.holdfast.server.runtime.processor.ProcessorLags;
import dev.holdfast.server.support.Waiters;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;
import org.jboss.resteasy.reactive.server.ServerResponseFilter;
import org.jboss.resteasy.reactive.server.spi.ResteasyReactiveContainerRequestContext;
import org.jspecify.annotations.Nullable;

/**
 * Admits requests that have arrived whole before they take a thread, and answers 429 to those for which there is no room. Users, agents and
 * probes have a queue each, so that no flood of requests makes a node look silent. They leave some of the pool's 72 threads free.
 */
@Singleton
public final class AdmissionControl {
    public static final String RECLAIMED =
            "A request has not ended long after its client left. Another takes its place.";

    static final int MOST_BEHIND = 10_000;
    private static final Logger LOG = Logger.getLogger(AdmissionControl.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final int SMALL_BODY_BYTES = 16 << 10;
    private static final String TICKET = "holdfast.ticket";

    private final RequestQueue users = new RequestQueue(28, 256, 2_000);
    private final RequestQueue agents = new RequestQueue(28, 2_000, 20_000);
    private final RequestQueue probes = new RequestQueue(4, 64, 128);
    private final Semaphore roomForLargeBodies = new Semaphore(64 << 20);
    private final ProcessorLags lags;

    AdmissionControl(ProcessorLags lags) {
        this.lags = lags;
    }

    /** Waits for the request on this thread, which meanwhile has neither a thread nor a place among those that work. */
    public static <K, T> CompletableFuture<T> longPoll(
            Waiters<K> waiters, K key, Duration timeout, Supplier<T> read, Predicate<T> done) {
        RequestQueue.Ticket ticket = current();
        CompletableFuture<T> answer =
                waiters.until(key, timeout, read, done.or(unused -> ticket != null && ticket.isGone()));
        if (ticket != null && !answer.isDone()) {
            ticket.stepAside();
        }
        return answer;
    }

    public Map<String, RequestQueue.Load> loads() {
        return new TreeMap<>(Map.of("users", users.load(), "agents", agents.load(), "probes", probes.load()));
    }

    /** Once a client has gone, Quarkus skips the rest of its request, response filters included, but not this callback. */
    @ServerRequestFilter(preMatching = true)
    public void follow(ResteasyReactiveContainerRequestContext request) {
        RequestQueue.Ticket ticket = current();
        if (ticket != null) {
            request.getServerRequestContext().registerCompletionCallback(failure -> ticket.stepAside());
        }
    }

    @ServerResponseFilter
    public void answered() {
        Optional.ofNullable(current()).ifPresent(RequestQueue.Ticket::stepAside);
    }

    void register(@Observes Router router) {
        router.get("/q/ping")
                .handler(request -> request.response().setStatusCode(204).end());
        router.route().order(Integer.MIN_VALUE + 2).handler(this::admit);
    }

    private static RequestQueue.@Nullable Ticket current() {
        Context context = Vertx.currentContext();
        return context == null ? null : context.getLocal(TICKET);
    }

    private void admit(RoutingContext request) {
        String path = request.normalizedPath();
        if (path.startsWith("/agent/")) {
            enqueue(request, agents);
        } else if (path.equals("/q/metrics") || (path.startsWith("/q/health") && !path.equals("/q/health/live"))) {
            enqueue(request, probes);
        } else if (!path.startsWith("/v1/")) {
            request.next();
        } else if (path.startsWith("/v1/volumes")
                && !request.request().method().name().equals("GET")
                && lags.ofSagas() > MOST_BEHIND) {
            // The log is a queue too.
            refuse(request, users, "The sagas are more than " + MOST_BEHIND + " events behind.");
        } else {
            enqueue(request, users);
        }
    }

    private void enqueue(RoutingContext request, RequestQueue queue) {
        int room = request.body().length() > SMALL_BODY_BYTES ? request.body().length() : 0;
        if (!roomForLargeBodies.tryAcquire(room)) {
            refuse(request, queue, "The server has too many large requests.");
            return;
        }
        request.addEndHandler(unused -> roomForLargeBodies.release(room));
        Context context = Vertx.currentContext();
        RequestQueue.Ticket ticket = queue.enter(() -> context.runOnContext(unused -> request.next()))
                .orElse(null);
        if (ticket == null) {
            refuse(request, queue, "The server has too many requests.");
            return;
        }
        context.putLocal(TICKET, ticket);
        long timer = request.vertx().setTimer(TIMEOUT.toMillis(), unused -> {
            if (ticket.giveUp()) {
                refuse(request, queue, "The request has waited " + TIMEOUT.toSeconds() + " s for its turn.");
            }
        });
        request.addHeadersEndHandler(unused -> ticket.stepAside());
        request.addEndHandler(ending -> {
            request.vertx().cancelTimer(timer);
            if (ending.succeeded()) {
                ticket.end();
            } else {
                ticket.abandon();
                request.vertx().setTimer(TIMEOUT.toMillis(), unused -> reclaim(ticket));
            }
        });
    }

    private static void reclaim(RequestQueue.Ticket abandoned) {
        if (!abandoned.isGone()) {
            LOG.warn(RECLAIMED);
            abandoned.end();
        }
    }

    private static void refuse(RoutingContext request, RequestQueue queue, String why) {
        queue.countRefusal();
        request.response().putHeader("Retry-After", "1");
        Problems.answer(
                request,
                RefusalCode.OVERLOADED.because(why, "Nothing was done. Try again after the time in Retry-After."));
    }
}
