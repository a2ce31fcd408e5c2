package dev.holdfast.commands.volume;

import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;

/** A replica and where it lives. */
public record Placement(ReplicaId replicaId, NodeRef node, DiskId diskId) {}
