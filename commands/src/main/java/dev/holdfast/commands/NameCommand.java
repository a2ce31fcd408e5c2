package dev.holdfast.commands;

import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.VolumeName;

/** What can be asked of a volume name. */
public sealed interface NameCommand extends Command {
    VolumeName name();

    @Override
    default String aggregateId() {
        return "name:" + name();
    }

    record ClaimName(VolumeName name, VolumeId volumeId) implements NameCommand {}

    /** Does nothing unless this very volume holds the name. */
    record ReleaseName(VolumeName name, VolumeId volumeId) implements NameCommand {}
}
