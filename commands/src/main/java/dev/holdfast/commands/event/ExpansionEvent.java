package dev.holdfast.commands.event;

import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.volume.Placement;
import java.util.List;

/** Events by which a volume grows. */
public sealed interface ExpansionEvent extends Event {
    @TypeName("volume.expansion-requested")
    record ExpansionRequested(Size sizeBytes) implements ExpansionEvent {}

    /** The expansion has left the queue, and these replicas need the space. */
    @TypeName("internal.expansion.started")
    record ExpansionStarted(Size sizeBytes, List<Placement> replicas) implements ExpansionEvent {}

    /** Every in-sync replica is prepared, and none is served at the old size in a later epoch. */
    @TypeName("volume.expanded")
    record VolumeExpanded(Size fromBytes, Size sizeBytes) implements ExpansionEvent {}

    @TypeName("volume.expansion-withdrawn")
    record ExpansionWithdrawn() implements ExpansionEvent {}

    /** The replica needs no more space than this after all. */
    @TypeName("internal.expansion.undone")
    record ExpansionUndone(Placement replica, Size sizeBytes) implements ExpansionEvent {}
}
