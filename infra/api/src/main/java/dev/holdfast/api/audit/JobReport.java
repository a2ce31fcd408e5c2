package dev.holdfast.api.audit;

import dev.holdfast.api.http.Problem;
import dev.holdfast.commands.event.Breach;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One line of the answer to a replay or a verification. The last line is {@code done} or {@code failed}.
 *
 * @param position how far it has come, of {@code last}
 * @param breaches what a verification found; with none, it passed
 * @param digest of the log that passed
 * @param problem why it failed
 */
public record JobReport(
        Phase phase,
        long position,
        long last,
        List<Breach> breaches,
        @Nullable String digest,
        @Nullable Problem problem) {
    /** What the job is doing. */
    public enum Phase {
        WAITING,
        REPLAYING,
        INDEXING,
        SWITCHING,
        COMPARING,
        DONE,
        FAILED
    }

    public static JobReport of(Phase phase, long position, long last) {
        return new JobReport(phase, position, last, List.of(), null, null);
    }
}
