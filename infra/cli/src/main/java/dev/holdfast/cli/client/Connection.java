package dev.holdfast.cli.client;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.client.Servers;
import dev.holdfast.api.client.UnexpectedStatusException;
import dev.holdfast.cli.local.DataDirectory;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.text.Durations;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.host.tls.Loopback;
import dev.holdfast.host.tls.TlsFailure;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Calls the server, and calls again while it is away. So a {@link #call} must be a read, or carry an idempotency key. */
public final class Connection {
    /** Long enough for a server to come back from {@code kill -9}, with its broker. */
    static final Duration TIMEOUT = Duration.ofSeconds(60);
    /** A server that has never been seen may well be a mistyped address. */
    private static final Duration TIMEOUT_UNSEEN = Duration.ofSeconds(5);

    private static final Duration RETRY_INTERVAL = Duration.ofMillis(250);
    private static final Set<Integer> AWAY_STATUSES = Set.of(429, 502, 503, 504);

    private final Context context;
    private final Servers url;
    private final HoldfastClient client;
    private final @Nullable Duration retryFor;
    private final @Nullable DataDirectory local;
    private boolean seen;

    /** {@code local} is the directory of the {@code holdfast up} that runs the server, and restarts it if it is away. */
    Connection(Context context, Servers url, String token, @Nullable DataDirectory local, @Nullable Duration retryFor) {
        this.context = context;
        this.url = url;
        this.client = new HoldfastClient(url, token);
        this.retryFor = retryFor;
        this.local = local;
        this.seen = local != null;
    }

    public Optional<DataDirectory> localDirectory() {
        return Optional.ofNullable(local);
    }

    /** Whether every server is reached by TLS or on loopback. */
    public boolean isPrivate() {
        return url.urls().stream().allMatch(Loopback::isPrivate);
    }

    public <T> T call(Function<HoldfastClient, T> request) {
        Deadline giveUp = null;
        while (true) {
            try {
                T answer = request.apply(client);
                seen = true;
                return answer;
            } catch (ProblemException | UncheckedIOException e) {
                if (giveUp == null && isAway(e)) {
                    giveUp = startRetrying();
                }
                if (giveUp == null || !isAway(e) || giveUp.passed()) {
                    throw explain(e);
                }
                context.stop().pause(RETRY_INTERVAL);
            }
        }
    }

    /** For a change that the server cannot tell from its repeat. It waits for a server first; {@code check} is what to do if the answer is lost. */
    public <T> T callOnce(Function<HoldfastClient, T> request, String check) {
        call(api -> api.tokens().whoami());
        try {
            return request.apply(client);
        } catch (ProblemException | UncheckedIOException e) {
            throw isAway(e)
                    ? new Failure(
                            ExitCode.NO_SERVER,
                            "The server at " + url + " did not say whether it made the change. " + check)
                    : explain(e);
        }
    }

    private Deadline startRetrying() {
        Duration timeout = requireNonNullElse(retryFor, seen ? TIMEOUT : TIMEOUT_UNSEEN);
        if (timeout.compareTo(TIMEOUT_UNSEEN) > 0) {
            context.terminal()
                    .note("The server at " + url + " is away. Retrying for up to " + Durations.format(timeout) + ".");
        }
        return Deadline.in(timeout);
    }

    private static boolean isAway(RuntimeException error) {
        if (error instanceof ProblemException refused) {
            return AWAY_STATUSES.contains(refused.problem().status());
        } else if (error.getCause() instanceof UnexpectedStatusException unexpected) {
            return AWAY_STATUSES.contains(unexpected.status());
        }
        return !(error.getCause() instanceof JsonProcessingException || error.getCause() instanceof TlsFailure);
    }

    private RuntimeException explain(RuntimeException error) {
        if (error instanceof ProblemException) {
            return error;
        }
        String what = "No answer from " + url;
        if (error.getCause() instanceof UnexpectedStatusException unexpected) {
            what = url + " answered HTTP " + unexpected.status();
        } else if (error.getCause() instanceof TlsFailure tls) {
            return new Failure(ExitCode.NO_SERVER, String.valueOf(tls.getMessage()));
        } else if (error.getCause() instanceof JsonProcessingException) {
            return new Failure(
                    ExitCode.NO_SERVER,
                    "The answer from " + url
                            + " cannot be read. Check that a Holdfast server is running at that URL, and that it is no newer than this command line.");
        }
        String scheme = isPrivate() ? "" : " Off loopback it takes https:// by default.";
        return new Failure(
                ExitCode.NO_SERVER, what + ". Check that a Holdfast server is running at that URL." + scheme);
    }
}
