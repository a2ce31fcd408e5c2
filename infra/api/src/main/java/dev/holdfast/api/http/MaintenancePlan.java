package dev.holdfast.api.http;

import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.VolumeName;
import java.util.List;

/**
 * Whether a node can go down, as things stand.
 *
 * @param waitingOn what a maintenance would wait for; it is empty if the node can go down
 * @param degraded the volumes that would have an in-sync replica less while it is down
 */
public record MaintenancePlan(NodeName node, boolean canGoDown, List<String> waitingOn, List<VolumeName> degraded) {}
