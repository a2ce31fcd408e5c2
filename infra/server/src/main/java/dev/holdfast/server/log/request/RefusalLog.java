package dev.holdfast.server.log.request;

import dev.holdfast.api.http.Problem;
import dev.holdfast.commands.event.RequestEvent.RequestRefused;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.support.Redaction;
import jakarta.inject.Singleton;
import java.util.Arrays;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Puts refused requests on record. */
@Singleton
public final class RefusalLog {
    private static final int MAX_PATH_LENGTH = 200;
    private static final int MAX_DETAIL_LENGTH = 2000;
    private static final Pattern NAMED = Pattern.compile("/v1/(volumes|nodes)/([^/]+).*");

    private final RecoveryState recoveryState;
    private final RequestLog log;
    private final RefusalBudget budget = new RefusalBudget(System::nanoTime);

    RefusalLog(RecoveryState recoveryState, RequestLog log) {
        this.recoveryState = recoveryState;
        this.log = log;
    }

    public void add(Actor caller, String method, String path, @Nullable String note, Problem problem) {
        if (recoveryState.cluster().isEmpty()) {
            return; // A recovery has yet to fill the log, and needs it empty.
        }
        String safePath = Redaction.ofAnySecret(path);
        String shortPath = shorten(safePath, MAX_PATH_LENGTH);
        VolumeName volume = nameIn(safePath, "volumes", VolumeName::new);
        NodeName node = nameIn(safePath, "nodes", NodeName::new);
        String detail = shorten(Redaction.ofAnySecret(problem.detail()), MAX_DETAIL_LENGTH);
        budget.admit(caller, Arrays.asList(method, shortPath, problem.code(), note))
                .ifPresent(unrecorded -> {
                    log.append(
                            caller,
                            volume != null ? volume : node,
                            new RequestRefused(
                                    method, shortPath, volume, node, problem.code(), detail, note, unrecorded));
                    log.wake();
                });
    }

    /** Null if the path names no such thing, or not by a valid name. */
    private static <T> @Nullable T nameIn(String path, String collection, Function<String, T> name) {
        Matcher named = NAMED.matcher(path);
        try {
            return named.matches() && named.group(1).equals(collection) ? name.apply(named.group(2)) : null;
        } catch (RefusedException e) {
            return null;
        }
    }

    private static String shorten(String text, int length) {
        return (text.length() > length ? text.substring(0, length) + "..." : text).replaceAll("[\\p{Cc}\\p{Cs}]", "?");
    }
}
