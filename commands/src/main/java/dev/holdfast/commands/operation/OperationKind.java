package dev.holdfast.commands.operation;

/** What an operation does. */
public enum OperationKind {
    CREATE(Scope.VOLUME),
    UPDATE(Scope.VOLUME),
    DELETE(Scope.VOLUME),
    ATTACH(Scope.VOLUME),
    DETACH(Scope.VOLUME),
    RECONFIGURE(Scope.VOLUME),
    REBUILD(Scope.VOLUME),
    RESYNC(Scope.VOLUME),
    REJOIN(Scope.VOLUME),
    REMOVE_REPLICA(Scope.VOLUME),
    SALVAGE(Scope.VOLUME),
    RECONCILE(Scope.VOLUME),
    SCRUB(Scope.VOLUME),
    EXPAND(Scope.VOLUME),
    SNAPSHOT(Scope.VOLUME),
    DELETE_SNAPSHOT(Scope.VOLUME),
    REVERT(Scope.VOLUME),
    /** On the original. The new volume has a create. */
    CLONE(Scope.VOLUME),
    EXPORT(Scope.VOLUME),
    BACKUP(Scope.VOLUME),
    /** A standby volume goes on to a later backup. */
    FOLLOW(Scope.VOLUME),
    PROMOTE(Scope.VOLUME),
    SET_TARGET(Scope.TARGET),
    REMOVE_TARGET(Scope.TARGET),
    DELETE_BACKUP(Scope.TARGET),
    VERIFY_BACKUP(Scope.TARGET),
    CLEAN_UP(Scope.TARGET),
    SETTINGS(Scope.CLUSTER),
    RECOVER(Scope.CLUSTER),

    CORDON(Scope.NODE),
    UNCORDON(Scope.NODE),
    DRAIN(Scope.NODE),
    RECLAIM(Scope.NODE),
    /** It succeeds when the node can go down, and the node's maintenance begins with that. */
    START_MAINTENANCE(Scope.CLUSTER),
    MAINTENANCE(Scope.CLUSTER),
    REMOVE_NODE(Scope.CLUSTER),
    JOIN(Scope.CLUSTER),
    ENABLE_RING(Scope.CLUSTER),
    REPAIR_RING(Scope.CLUSTER),
    RECOVER_RING(Scope.CLUSTER),
    UPGRADE(Scope.CLUSTER),
    PAUSE(Scope.CLUSTER),
    RESUME(Scope.CLUSTER),
    ROLLBACK(Scope.CLUSTER),
    FINALISE(Scope.CLUSTER),
    UNINSTALL(Scope.CLUSTER);

    /** The aggregate whose conflicts decide whether it may start. An update is also one of a node, and a recovery one of each volume. */
    public enum Scope {
        VOLUME,
        TARGET,
        NODE,
        CLUSTER
    }

    private final Scope scope;

    OperationKind(Scope scope) {
        this.scope = scope;
    }

    public Scope scope() {
        return scope;
    }

    /** Whether a volume's operation of this kind can be stopped and undone. */
    public boolean isCancellableOnVolume() {
        return switch (this) {
            case CREATE,
                    ATTACH,
                    REBUILD,
                    RESYNC,
                    REJOIN,
                    EXPAND,
                    SNAPSHOT,
                    REVERT,
                    CLONE,
                    EXPORT,
                    SCRUB,
                    BACKUP,
                    FOLLOW,
                    PROMOTE -> true;
            default -> false;
        };
    }
}
