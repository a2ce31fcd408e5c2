package dev.holdfast.commands.volume;

/** Where a volume is in its life, as users see it. */
public enum VolumeState {
    CREATING,
    DETACHED,
    ATTACHING,
    ATTACHED,
    DETACHING,
    DELETING
}
