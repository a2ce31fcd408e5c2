package dev.holdfast.commands.order;

import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.TypeName;
import java.util.List;

/** An agent's answer to a {@link NodeOrder}. */
public sealed interface NodeOutcome {
    @TypeName("done")
    record Done() implements NodeOutcome {}

    /** The order was not carried out, and repeating it would not help. */
    @TypeName("failed")
    record Failed(String detail) implements NodeOutcome {}

    /** {@code configVersion} is the higher of the file's and the running ring's, and 0 if there is neither. */
    @TypeName("ring-seen")
    record RingSeen(boolean running, long configVersion) implements NodeOutcome {}

    /** {@code behind} has the volumes with a replica or an engine that another release's daemon still runs. */
    @TypeName("switched")
    record Switched(List<Behind> behind) implements NodeOutcome {}

    /** Any later epoch of the volume is served by the release that runs now. */
    record Behind(VolumeId volumeId, Epoch epoch) {}
}
