package dev.holdfast.sagas.flow;

import java.time.Duration;

/** How long sagas wait for nodes. A deadline that passes means "unknown", never "failed". */
public final class Timeouts {
    /** Short, because a client's I/O holds meanwhile; long enough for an agent to restart. */
    public static final Duration EXPORT = Duration.ofSeconds(10);

    /** For the old node of a move, which may have died without having been missed yet. */
    public static final Duration HANDOVER = Duration.ofSeconds(5);

    /** For clean-up, which an absent node can as well do when it returns. */
    public static final Duration CLEAN_UP = Duration.ofSeconds(15);

    /** For starting and stopping an attachment's processes, and for preparing a rebuild's target. */
    public static final Duration PROCESSES = Duration.ofSeconds(30);

    /** For a new volume. Nothing else waits on it, and a caller who retries joins it. */
    public static final Duration CREATE = Duration.ofMinutes(2);

    /** For the client of an import or an export to say that it is still there. */
    public static final Duration LEASE = Duration.ofSeconds(60);

    /** For a voter to check, write or reload its ring, or to start corosync. */
    public static final Duration RING = Duration.ofSeconds(60);

    /** For Pacemaker to move a leaving node's resources away. */
    public static final Duration MOVE_RESOURCES = Duration.ofMinutes(5);

    private Timeouts() {}
}
