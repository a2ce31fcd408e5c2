package dev.holdfast.commands.event;

/** The kinds of aggregate. */
public enum AggregateType {
    BACKUP_TARGET,
    CLUSTER,
    NODE,
    /** A request that was refused. It has one event, and no rules. */
    REQUEST,
    VOLUME,
    VOLUME_NAME
}
