package dev.holdfast.api.http;

import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;

/** A volume that something would destroy. */
public record VolumeBrief(VolumeName name, VolumeId id, Size sizeBytes) {}
