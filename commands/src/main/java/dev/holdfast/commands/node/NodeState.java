package dev.holdfast.commands.node;

/** Where a node is in its membership. */
public enum NodeState {
    JOINING,
    ACTIVE,
    MAINTENANCE,
    DRAINING,
    REMOVING
}
