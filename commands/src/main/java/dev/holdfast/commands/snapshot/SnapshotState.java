package dev.holdfast.commands.snapshot;

/** Where a snapshot is in its life. Only a ready one can be read. */
public enum SnapshotState {
    CREATING,
    READY,
    DELETING
}
