package dev.holdfast.commands.node;

import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.value.Size;

/** A disk of a node, and how much of it replicas may use. */
public record Disk(DiskId id, Size capacityBytes) {}
