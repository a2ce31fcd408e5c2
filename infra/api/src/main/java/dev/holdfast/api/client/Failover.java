package dev.holdfast.api.client;

import dev.holdfast.host.process.DaemonThreads;
import dev.holdfast.host.tls.TlsFailure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Makes a call at the server in use, and at the others in turn if that one is away.
 *
 * <p>A frozen server accepts connections and never answers, which looks just like a long poll. So while a call waits and
 * there is another server to go to, its server is pinged, and is left if the ping goes unanswered too. {@code ping} throws
 * unless the server gives some answer.
 */
record Failover(Servers servers, Consumer<ServerState> ping) {
    static final String PING = "/q/ping";
    static final Duration PING_PATIENCE = Duration.ofSeconds(2);
    private static final Duration QUIET = Duration.ofMillis(1500);
    private static final Duration LOOK = Duration.ofMillis(500);
    private static final int OVERLOADED = 429;
    private static final int OVERLOADS = 5;
    private static final Set<Integer> AWAY = Set.of(502, 503, 504);

    /** Apart, so that a client of one server never sets it up. */
    private static final class Callers {
        static final ExecutorService POOL = Executors.newCachedThreadPool(DaemonThreads.named("holdfast-call"));
    }

    /** A call that is not {@code repeatable} is made again only if it is certain to have done nothing. */
    <T> T call(boolean repeatable, Function<ServerState, T> attempt) {
        int absences = 0;
        int overloads = 0;
        while (true) {
            ServerState server = servers.inUse();
            try {
                server.awaitRest();
                return servers.urls().size() == 1 ? attempt.apply(server) : watched(server, attempt);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new UncheckedIOException(new IOException("Interrupted while calling " + server.base(), e));
            } catch (ProblemException | UncheckedIOException e) {
                OptionalInt status = statusOf(e);
                boolean overloaded = status.orElse(0) == OVERLOADED;
                if (!overloaded && status.isPresent() && !AWAY.contains(status.getAsInt())) {
                    throw e;
                }
                servers.leave(server);
                boolean again = overloaded
                        ? ++overloads < OVERLOADS
                        : (repeatable || neverConnected(e))
                                && ++absences < servers.urls().size();
                if (!again) {
                    throw e;
                }
            }
        }
    }

    private <T> T watched(ServerState server, Function<ServerState, T> attempt) throws InterruptedException {
        Future<T> answer = Callers.POOL.submit(() -> attempt.apply(server));
        try {
            for (Duration wait = QUIET; ; wait = LOOK) {
                try {
                    return answer.get(wait.toMillis(), TimeUnit.MILLISECONDS);
                } catch (TimeoutException e) {
                    requireAlive(server, answer);
                } catch (ExecutionException e) {
                    throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
                }
            }
        } finally {
            answer.cancel(true);
        }
    }

    private void requireAlive(ServerState server, Future<?> answer) {
        try {
            if (server.silentFor(QUIET)) {
                ping.accept(server);
            }
        } catch (UncheckedIOException e) {
            if (!answer.isDone()) {
                // Without the ping's cause, which says nothing about how far the call has got.
                throw new UncheckedIOException(new IOException("No answer from " + server.base()));
            }
        }
    }

    /** Empty if there was no answer. */
    private static OptionalInt statusOf(RuntimeException failure) {
        if (failure instanceof ProblemException refused) {
            return OptionalInt.of(refused.problem().status());
        }
        return failure.getCause() instanceof UnexpectedStatusException other
                ? OptionalInt.of(other.status())
                : OptionalInt.empty();
    }

    private static boolean neverConnected(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .anyMatch(cause -> cause instanceof TlsFailure
                        || cause instanceof ConnectException
                        || cause instanceof UnknownHostException);
    }
}
