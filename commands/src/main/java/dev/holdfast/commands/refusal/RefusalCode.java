package dev.holdfast.commands.refusal;

/** Every reason for which Holdfast turns a request down, with its HTTP status and whether the same request may pass later. */
public enum RefusalCode {
    MALFORMED_REQUEST(400, false),
    UNKNOWN_FIELD(400, false),
    INVALID_VALUE(400, false),
    INVALID_ID(400, false),
    INVALID_NAME(400, false),
    INVALID_SIZE(400, false),
    UNAUTHENTICATED(401, false),
    FORBIDDEN(403, false),
    NODE_REMOVED(403, false),
    ROUTE_NOT_FOUND(404, false),
    VOLUME_NOT_FOUND(404, false),
    REPLICA_NOT_FOUND(404, false),
    SNAPSHOT_NOT_FOUND(404, false),
    SCHEDULE_NOT_FOUND(404, false),
    NODE_NOT_FOUND(404, false),
    OPERATION_NOT_FOUND(404, false),
    UPGRADE_NOT_FOUND(404, false),
    TOKEN_NOT_FOUND(404, false),
    TARGET_NOT_FOUND(404, false),
    BACKUP_NOT_FOUND(404, false),
    METHOD_NOT_ALLOWED(405, false),
    NAME_TAKEN(409, false),
    NO_ROOM(409, true),
    NO_REBUILD_SLOT(409, true),
    NODE_UNREACHABLE(409, true),
    VOLUME_BUSY(409, true),
    VOLUME_ATTACHED(409, false),
    VOLUME_FAULTED(409, true),
    ATTACHMENT_CHANGED(409, false),
    LAST_REPLICA(409, false),
    SIZE_FIXED(409, false),
    CANNOT_SHRINK(409, false),
    SNAPSHOT_NOT_READY(409, true),
    TOO_MANY_SNAPSHOTS(409, false),
    NO_TRANSFER(409, true),
    WRONG_KIND(409, false),
    WRONG_PASSPHRASE(409, false),
    TARGET_IN_USE(409, true),
    VOLUME_STANDBY(409, false),
    NOT_SALVAGEABLE(409, false),
    LOSS_NOT_ACCEPTED(409, false),
    NOT_CANCELLABLE(409, false),
    WRONG_CLUSTER(409, false),
    LOG_BEHIND(409, false),
    DUPLICATE_AGENT(409, false),
    TOPIC_IN_USE(409, false),
    RECOVERY_PENDING(409, true),
    RECOVERY_BLOCKED(409, true),
    NODE_LEAVING(409, false),
    CLUSTER_BUSY(409, true),
    NO_QUORUM(409, true),
    RING_NOT_READY(409, false),
    CONFIRMATION_REQUIRED(409, false),
    PREFLIGHT_FAILED(409, false),
    UPGRADE_OVER(409, false),
    VERSION_SKEW(409, false),
    UNINSTALLED(409, false),
    PRECONDITION_FAILED(412, false),
    BODY_TOO_LARGE(413, false),
    IDEMPOTENCY_KEY_REUSED(422, false),
    KAFKA_FAILED(424, true),
    TARGET_FAILED(424, true),
    OVERLOADED(429, true),
    INTERNAL_ERROR(500, true),
    UNAVAILABLE(503, true);

    private final int status;
    private final boolean retryable;

    RefusalCode(int status, boolean retryable) {
        this.status = status;
        this.retryable = retryable;
    }

    public int status() {
        return status;
    }

    public boolean retryable() {
        return retryable;
    }

    public Refusal because(String detail, String hint) {
        return new Refusal(this, detail, hint);
    }

    /** The same, to throw. */
    public RefusedException exception(String detail, String hint) {
        return because(detail, hint).exception();
    }
}
