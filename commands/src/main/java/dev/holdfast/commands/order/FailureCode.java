package dev.holdfast.commands.order;

import dev.holdfast.commands.operation.Reason;

/** Why an agent did not carry out an order. */
public enum FailureCode {
    /** The order is for an older epoch than the node has stored, or for something with a tombstone. */
    STALE,
    /** The order is for another cluster, node, disk, volume, attachment or size than what is here. */
    WRONG_IDENTITY,
    /** The replica's files are not there. */
    MISSING,
    /** The replica's server died with this attachment's writes unflushed. */
    LOST_WRITES,
    /** The export or engine was started in this epoch, and is gone. */
    LOST,
    /** The attachment's frontend died, so it cannot go on. */
    FRONTEND_LOST,
    /** The replica cannot be taken back, because of what has been written. */
    WRITTEN,
    /** The copy does not hash to what its source did. */
    DIFFERS,
    /** The backup target does not list a backup that the order needs. */
    NO_BACKUP,
    /** The backup target is absent, full or damaged, or refuses its credentials. */
    TARGET_FAILED,
    /** A disk, a connection or a storage process failed. */
    ERROR;

    /** Why an operation fails whose order has failed in this way. */
    public Reason.Code reason() {
        return this == NO_BACKUP || this == TARGET_FAILED ? Reason.Code.TARGET_FAILED : Reason.Code.ORDER_FAILED;
    }
}
