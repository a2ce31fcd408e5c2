package dev.holdfast.commands.event;

/** The kinds of aggregate. */
public enum AggregateType {
    CLUSTER,
    NODE,
    VOLUME,
    VOLUME_NAME
}
