package dev.holdfast.api.audit;

import dev.holdfast.api.http.LogEntry;
import dev.holdfast.commands.event.Breach;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.refusal.Refusal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What verifying a server's log and verifying an export have in common: events that fit the chain are held against the digests that were
 * kept, decoded, and handed to the check of the promises.
 */
public final class LogCheck {
    /** The history cannot be followed past this point. */
    public static final class Stuck extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final transient Breach breach;

        Stuck(Breach breach) {
            super(breach.detail());
            this.breach = breach;
        }

        public Stuck(HashChain.Break broken) {
            this(new Breach("chain", broken.position(), broken.detail()));
        }

        public Breach breach() {
            return breach;
        }
    }

    private final Deque<Digest> kept;
    private final Consumer<Logged> promises;
    private @Nullable LogEntry last;
    private long confirmed;
    private @Nullable Breach mismatch;

    public LogCheck(Collection<Digest> kept, Consumer<Logged> promises) {
        this.kept = new ArrayDeque<>(
                kept.stream().sorted(Comparator.comparingLong(Digest::position)).toList());
        this.promises = promises;
    }

    public Logged accept(LogEntry entry) {
        last = entry;
        while (mismatch == null && !kept.isEmpty() && kept.element().position() == entry.position()) {
            compare(kept.remove(), entry);
        }
        try {
            Logged logged = entry.decode();
            promises.accept(logged);
            return logged;
        } catch (RuntimeException e) {
            throw new Stuck(new Breach(
                    "replay",
                    entry.position(),
                    "The event at position " + entry.position() + " (" + Refusal.quote(entry.type())
                            + ") cannot be replayed. A later release may have written it."));
        }
    }

    /** The last position taken. */
    public long position() {
        return last == null ? 0 : last.position();
    }

    /** {@code whole} says whether the log was read to its end, so that a digest beyond it means that events are missing. */
    public JobReport report(boolean whole, List<Breach> others) {
        List<Breach> breaches = new ArrayList<>();
        if (mismatch != null) {
            breaches.add(mismatch);
        } else if (whole && !kept.isEmpty()) {
            breaches.add(new Breach(
                    "digest",
                    position() + 1,
                    "The events from position " + (position() + 1)
                            + " on were removed, or this is an older copy: a digest was kept of position "
                            + kept.getLast().position() + "."));
        }
        breaches.addAll(others);
        return new JobReport(
                JobReport.Phase.DONE,
                position(),
                position(),
                breaches,
                last == null || !breaches.isEmpty() ? null : Digest.of(last).toString(),
                null);
    }

    private void compare(Digest digest, LogEntry entry) {
        if (digest.equals(Digest.of(entry))) {
            confirmed = digest.position();
        } else {
            long first = Math.min(confirmed + 1, digest.position());
            mismatch = new Breach(
                    "digest",
                    first,
                    "The digest of position " + digest.position()
                            + " does not match: this is another log, or it was rewritten with new hashes, "
                            + (first == digest.position()
                                    ? "at that position."
                                    : "first at one of the positions " + first + " to " + digest.position() + "."));
        }
    }
}
