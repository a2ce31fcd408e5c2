package dev.holdfast.commands.recovery;

/** What becomes of a volume in a recovery. */
public enum RecoveryAction {
    /** The history is right about it. */
    KEEP,
    ADOPT,
    /** It is faulted until one of its in-sync replicas can be used. */
    WAIT,
    /** No recovery record says which replicas are in sync, or two disagree, so it is faulted until one is salvaged. */
    SALVAGE,
    /** Its deletion had been asked for. */
    DELETE
}
