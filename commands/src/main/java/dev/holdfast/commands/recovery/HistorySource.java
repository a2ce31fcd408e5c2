package dev.holdfast.commands.recovery;

/** Where a recovery takes the history from. The disks have the last word in each case. */
public enum HistorySource {
    /** The database, as it was restored. */
    LOG,
    EXPORT,
    TOPIC,
    /** Nowhere: the log starts anew, under the cluster's own ID. */
    DISKS
}
