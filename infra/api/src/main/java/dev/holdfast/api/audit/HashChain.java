package dev.holdfast.api.audit;

import dev.holdfast.api.http.LogEntry;
import dev.holdfast.commands.refusal.Refusal;
import java.util.Arrays;
import java.util.Iterator;

/** Follows the hash chain from the first event, and says what happened to the first one that does not fit. */
public final class HashChain {

    /** The first place where the log is not as it was written. */
    public record Break(long position, String detail) {}

    private byte[] hash = {};
    private long position;

    /** The position of the last event that fitted. */
    public long position() {
        return position;
    }

    /** Takes the entry if it is the next link. */
    public boolean extend(LogEntry entry) {
        if (entry.position() != position + 1 || !belongsNext(entry)) {
            return false;
        }
        hash = entry.hash();
        position++;
        return true;
    }

    /** For an entry that did not fit. {@code rest} is what follows it, and is searched for the event that would have. */
    public Break diagnose(LogEntry misfit, Iterator<LogEntry> rest) {
        long expected = position + 1;
        if (belongsNext(misfit)) {
            return new Break(
                    expected,
                    describe(expected, misfit) + " was altered: its position now reads " + misfit.position() + ".");
        }
        while (rest.hasNext()) {
            LogEntry later = rest.next();
            if (belongsNext(later)) {
                return new Break(
                        expected,
                        describe(expected, later) + " was reordered: " + Refusal.quote(misfit.id())
                                + " stands in its place.");
            }
        }
        if (misfit.position() > expected) {
            return new Break(
                    expected,
                    "The event at position " + expected + " was removed: the next one is at position "
                            + misfit.position() + ".");
        } else if (misfit.position() < expected) {
            return new Break(
                    expected,
                    describe(misfit.position(), misfit) + " is repeated or out of order: it follows position "
                            + position + ".");
        }
        return new Break(
                expected,
                describe(expected, misfit)
                        + " was altered: its hash does not follow from its content and the event before it.");
    }

    private boolean belongsNext(LogEntry entry) {
        return Arrays.equals(entry.chain(hash, position + 1), entry.hash());
    }

    private static String describe(long position, LogEntry entry) {
        return "The event at position " + position + " (" + Refusal.quote(entry.id()) + ", "
                + Refusal.quote(entry.type()) + ")";
    }
}
