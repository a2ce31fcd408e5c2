package dev.holdfast.commands.scrub;

/** What has shown which copy of a block is right. */
public enum Evidence {
    STORED_HASH,
    MAJORITY,
    /** The operator named the replica. */
    PREFERENCE
}
