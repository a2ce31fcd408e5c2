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
    SETTINGS,
    RECOVER,

    CORDON,
    UNCORDON,
    DRAIN,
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
    UNINSTALL
}
