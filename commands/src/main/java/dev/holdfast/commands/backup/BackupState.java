package dev.holdfast.commands.backup;

/** Only a backup that is ready is expected to restore. */
public enum BackupState {
    CREATING,
    READY,
    /** It needs an object that was found missing or altered. */
    DAMAGED,
    DELETING
}
