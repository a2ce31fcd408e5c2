package dev.holdfast.commands.event;

import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.volume.Placement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Events by which a volume grows. */
public sealed interface ExpansionEvent extends Event {
    @TypeName("volume.expansion-requested")
    record ExpansionRequested(Size sizeBytes) implements ExpansionEvent {}

    /** The expansion has left the queue, and goes on only if every node can promise its replica's need. */
    @TypeName("internal.expansion.started")
    record ExpansionStarted(
            Size sizeBytes,
            List<Placement> replicas,
            @Nullable List<SpaceEvent.Need> needs) implements ExpansionEvent {

        /** Format 3 counted no snapshots. */
        public List<SpaceEvent.Need> needsOrSize() {
            return needs != null
                    ? needs
                    : replicas.stream()
                            .map(replica -> new SpaceEvent.Need(replica, sizeBytes))
                            .toList();
        }
    }

    /** Every in-sync replica is prepared, and none is served at the old size in a later epoch. */
    @TypeName("volume.expanded")
    record VolumeExpanded(Size fromBytes, Size sizeBytes) implements ExpansionEvent {}

    @TypeName("volume.expansion-withdrawn")
    record ExpansionWithdrawn() implements ExpansionEvent {}

    /** Only format 3 has it, in the place of {@link SpaceEvent.SpaceNeeded}. */
    @TypeName("internal.expansion.undone")
    record ExpansionUndone(Placement replica, Size sizeBytes) implements ExpansionEvent {}
}
