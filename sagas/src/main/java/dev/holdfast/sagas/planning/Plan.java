package dev.holdfast.sagas.planning;

import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.id.VolumeId;
import java.util.List;
import java.util.Map;

/** What to ask of volumes now, and why each of the others that need repair has to wait. */
public record Plan(List<VolumeCommand> commands, Map<VolumeId, String> waiting) {}
