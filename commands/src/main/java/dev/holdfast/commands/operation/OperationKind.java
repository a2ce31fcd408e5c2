package dev.holdfast.commands.operation;

/** What an operation does. */
public enum OperationKind {
    CREATE,
    UPDATE,
    DELETE,
    ATTACH,
    DETACH,
    RECONFIGURE,
    REBUILD,
    RESYNC,
    REJOIN,
    REMOVE_REPLICA,
    SALVAGE,
    RECONCILE,
    EXPAND,
    SNAPSHOT,
    DELETE_SNAPSHOT,
    REVERT,
    /** On the original. The new volume has a create. */
    CLONE,
    EXPORT,
    SETTINGS,
    RECOVER,

    CORDON,
    UNCORDON,
    DRAIN,
    RECLAIM,
    REMOVE_NODE,
    JOIN,
    ENABLE_RING,
    REPAIR_RING,
    RECOVER_RING,
    UPGRADE,
    PAUSE,
    RESUME,
    ROLLBACK,
    FINALISE,
    UNINSTALL;

    /** Whether a volume's operation of this kind can be stopped and undone. */
    public boolean isCancellableOnVolume() {
        return switch (this) {
            case CREATE, ATTACH, REBUILD, RESYNC, REJOIN, EXPAND, SNAPSHOT, REVERT, CLONE, EXPORT -> true;
            default -> false;
        };
    }
}
