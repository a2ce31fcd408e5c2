package dev.holdfast.commands.operation;

/**
 * An undoing that waits for no node. The aggregate does it in the decision that abandons the operation, so no reader sees the
 * operation half undone. It does nothing if the step that it belongs to was not reached.
 */
public enum Undo {
    /** Tell a clone's original that its snapshot is no longer needed. */
    RELEASE_ORIGINAL,
    /** Have each replica that served something for the operation stop doing so. */
    STOP_SERVING,
    /** Tell a clone that its source is gone. */
    ABORT_CLONE,
    /** Mark the new snapshot for deletion. Its layers are then merged away like those of any other. */
    DISCARD_SNAPSHOT,
    /** Do the same for a snapshot that was taken only to be read. */
    DISCARD_TEMPORARY_SNAPSHOT,
    /** Record that the backup will not be listed. */
    ABANDON_BACKUP,
    /** Give back the space to grow. After a cancellation, also forget the requested size. */
    CANCEL_EXPANSION,
    /** Raise the epoch, so that a late order of the operation changes nothing. */
    RAISE_EPOCH,
    /** Put a node's cordon back as it was. */
    RESTORE_CORDON,
    /** Start Pacemaker again on a node that stays after all. */
    RESTART_PACEMAKER,
    /** Record the ring without the seat that was given. */
    TAKE_SEAT_BACK,
    /** Start a rollback of the upgrade. */
    ROLL_BACK
}
