package dev.holdfast.commands.backup;

/** Only a backup that is ready can be restored. */
public enum BackupState {
    CREATING,
    READY,
    DELETING
}
