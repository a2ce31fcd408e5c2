package dev.holdfast.server.recovery;

import dev.holdfast.aggregates.volume.Outliner;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.recovery.NoteMark;
import dev.holdfast.commands.recovery.VolumeNote;
import dev.holdfast.server.log.Checkpoints;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.Fold;
import dev.holdfast.server.log.Tail;
import jakarta.inject.Singleton;

/** Outlines volumes for their nodes. It folds the log itself, since a view may be older than the order that a note goes with. */
@Singleton
public final class VolumeNotes {
    private final Lineage lineage;
    private final Fold<Outliner> outlines;

    VolumeNotes(EventLog log, Checkpoints checkpoints, Lineage lineage, Tail tail) {
        this.lineage = lineage;
        this.outlines = new Fold<>(
                "outline",
                Outliner.class,
                (before, logged) -> (before == null ? Outliner.BLANK : before).on(logged),
                log,
                checkpoints);
        tail.follow(logged -> {
            if (logged.aggregateType() == AggregateType.VOLUME) {
                outlines.follow(logged);
            }
        });
    }

    /** No older than the volume's event at that position. */
    public VolumeNote of(VolumeId volume, long position) {
        Fold.Folded<Outliner> folded =
                outlines.reaching(volume.value(), position).orElseThrow();
        return new VolumeNote(
                new NoteMark(lineage.generation(), folded.position(), folded.eventId()),
                folded.time(),
                folded.state().outline().orElseThrow());
    }
}
