package dev.holdfast.commands.recovery;

import dev.holdfast.commands.id.EventId;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** Which log a note is from, and how far that log had come. Of two notes, the greater is the newer. */
public record RecordPosition(int generation, long position, EventId eventId) {
    public static final Comparator<RecordPosition> AGE =
            Comparator.comparingInt(RecordPosition::generation).thenComparingLong(RecordPosition::position);

    public boolean isAfter(@Nullable RecordPosition other) {
        return other == null || AGE.compare(this, other) > 0;
    }
}
