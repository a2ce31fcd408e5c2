package dev.holdfast.commands.recovery;

import dev.holdfast.commands.id.EventId;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** Which log a note is from, and how far that log had come. Of two notes, the greater is the newer. */
public record NoteMark(int generation, long position, EventId eventId) {
    public static final Comparator<NoteMark> AGE =
            Comparator.comparingInt(NoteMark::generation).thenComparingLong(NoteMark::position);

    public boolean isAfter(@Nullable NoteMark other) {
        return other == null || AGE.compare(this, other) > 0;
    }
}
