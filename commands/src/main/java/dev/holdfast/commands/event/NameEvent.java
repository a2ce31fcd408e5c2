package dev.holdfast.commands.event;

import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.value.VolumeName;

/** Events of a volume name. */
public sealed interface NameEvent extends Event {
    @TypeName("internal.name.claimed")
    record NameClaimed(VolumeName name, VolumeId volumeId) implements NameEvent {}

    @TypeName("internal.name.released")
    record NameReleased(VolumeName name, VolumeId volumeId) implements NameEvent {}
}
