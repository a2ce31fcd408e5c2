package dev.holdfast.projections.audit;

import dev.holdfast.commands.id.OperationId;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The answer to {@code why}, in sentences.
 *
 * @param position the last event that it takes into account, with its {@code time}
 * @param state how things stand, and why
 * @param waiting what waits on what, and what would free it
 * @param history what happened, oldest first
 * @param omitted how many earlier entries did not fit
 */
public record Explanation(
        Kind kind,
        String name,
        long position,
        Instant time,
        List<String> state,
        List<String> waiting,
        List<Entry> history,
        long omitted) {
    /** What can be asked about. */
    public enum Kind {
        VOLUME,
        NODE,
        OPERATION
    }

    /** An operation, or an event outside of any. {@code position} is where it begins. */
    public record Entry(long position, @Nullable OperationId operationId, String text) {}
}
