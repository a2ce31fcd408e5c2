package dev.holdfast.projections.audit;

import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.ScrubEvent;
import dev.holdfast.commands.event.ScrubEvent.DamageLeft;
import dev.holdfast.commands.event.ScrubEvent.DamageMended;
import dev.holdfast.commands.event.ScrubEvent.DamageSuspected;
import dev.holdfast.commands.event.ScrubEvent.DisputesChanged;
import dev.holdfast.commands.event.ScrubEvent.ScrubCompleted;
import dev.holdfast.commands.event.ScrubEvent.SuspicionEnded;
import dev.holdfast.commands.value.ByteRanges;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.TypeNames;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The words for what scrubs find. */
final class ScrubPhrases {
    private ScrubPhrases() {}

    /** What happened, as a clause. */
    static Optional<String> clause(Event event, String subject) {
        if (event instanceof DamageMended mended) {
            return Optional.of("damage in " + place(mended.snapshot(), subject) + " was mended on " + mended.node()
                    + Phrases.aside(ByteRanges.describe(mended.ranges()) + ", by "
                            + TypeNames.spell(mended.evidence()).replace('-', ' ')));
        } else if (event instanceof DamageLeft left) {
            return Optional.of(
                    "damage in " + place(left.snapshot(), subject) + " was left, as nothing showed which copy is right"
                            + Phrases.aside(ByteRanges.describe(left.ranges())));
        } else if (event instanceof ScrubEvent.RoundStarted) {
            return Optional.of("the scrub of " + subject + " began a round");
        } else if (event instanceof DamageSuspected suspected) {
            return Optional.of("a check showed damage in " + place(suspected.snapshot(), subject));
        } else if (event instanceof SuspicionEnded) {
            return Optional.of("every replica of " + subject + " had been searched for that damage");
        } else if (event instanceof DisputesChanged changed) {
            return Optional.of(
                    changed.ranges().isEmpty()
                            ? "no data of " + subject + " was in dispute any more"
                            : "data of " + subject + " was in dispute"
                                    + Phrases.aside(ByteRanges.describe(changed.ranges())));
        }
        return event instanceof ScrubCompleted
                ? Optional.of("the scrub of " + subject + " got to its end")
                : Optional.empty();
    }

    private static String place(@Nullable SnapshotName snapshot, String subject) {
        return snapshot == null ? subject : "the snapshot " + snapshot + " of " + subject;
    }
}
