package dev.holdfast.commands.volume;

/** Where a replica is in its life, as users see it. */
public enum ReplicaState {
    CREATING,
    REBUILDING,
    IN_SYNC,
    FAILED,
    DELETING
}
