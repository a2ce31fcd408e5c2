package dev.holdfast.api.http;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.node.NodeState;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;

/** A node. {@code activeRebuilds} counts the rebuilds that write to it. */
public record NodeInfo(
        NodeName name,
        NodeId id,
        NodeState state,
        boolean reachable,
        boolean cordoned,
        String version,
        Size capacityBytes,
        Size reservedBytes,
        int activeRebuilds) {}
