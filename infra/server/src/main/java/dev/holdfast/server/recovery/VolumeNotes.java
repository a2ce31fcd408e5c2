package dev.holdfast.server.recovery;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.volume.Outliner;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.recovery.NoteMark;
import dev.holdfast.commands.recovery.VolumeNote;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.StoredEvent;
import jakarta.inject.Singleton;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** Outlines volumes for their nodes. It folds the log itself, since a view may be older than the order that a note goes with. */
@Singleton
public final class VolumeNotes {
    private static final int CAPACITY = 10_000;

    private record Folded(Outliner outliner, Logged last) {}

    private final EventLog log;
    private final Lineage lineage;
    private final Map<VolumeId, Folded> byId = Collections.synchronizedMap(new LinkedHashMap<>(16, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<VolumeId, Folded> eldest) {
            return size() > CAPACITY;
        }
    });

    VolumeNotes(EventLog log, Lineage lineage) {
        this.log = log;
        this.lineage = lineage;
    }

    /** The volume must exist in the log. */
    public VolumeNote of(VolumeId volume) {
        Folded folded = byId.get(volume);
        for (StoredEvent event : log.ofAggregate(
                volume.value(), folded == null ? -1 : folded.last().sequence())) {
            Logged logged = event.decode();
            folded = new Folded((folded == null ? Outliner.BLANK : folded.outliner()).on(logged), logged);
        }
        Folded current = requireNonNull(folded);
        byId.put(volume, current);
        return new VolumeNote(
                new NoteMark(
                        lineage.generation(),
                        current.last().position(),
                        current.last().recorded().id()),
                current.last().time(),
                current.outliner().outline().orElseThrow());
    }
}
