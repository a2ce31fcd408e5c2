package chaos;

import java.util.EnumSet;
import java.util.Locale;

/** What can be done to the cluster. The weights keep the faults that cost many replicas rare enough for rebuilds to keep up. */
public enum FaultKind {
    DETACH(5),
    DETACH_DURING_REBUILD(6),
    EXPAND(2),
    SNAPSHOT(5),
    DELETE_SNAPSHOT(3),
    REVERT(2),
    CLONE(2),
    KILL_AGENT(3),
    STOP_AGENT(2),
    KILL_REPLICA_SERVER(2),
    STOP_REPLICA_SERVER(1),
    KILL_ENGINE(4),
    STOP_ENGINE(3),
    KILL_SERVER(1),
    STOP_SERVER(1),
    KILL_POSTGRES(1),
    STOP_POSTGRES(1),
    MOVE_OFF_STOPPED_AGENT(1),
    MOVE_OFF_CUT_NODE(1),
    CUT_OFF_NODE(1),
    CUT_FROM_SERVER(1),
    CUT_BETWEEN_NODES(1),
    POWER_CUT(2),
    POWER_CUT_EVERYWHERE(1),
    FAIL_DISK(1),
    CONTROL_PLANE_OUTAGE(2),
    ROT(1),
    BACKUP(3);

    private final int weight;

    FaultKind(int weight) {
        this.weight = weight;
    }

    int weight() {
        return weight;
    }

    /** Whether it is only something that a user asks for, and so has to harm nothing. */
    boolean isOperation() {
        return EnumSet.of(DETACH, EXPAND, SNAPSHOT, DELETE_SNAPSHOT, REVERT, CLONE, BACKUP)
                .contains(this);
    }

    boolean isPartition() {
        return EnumSet.of(MOVE_OFF_CUT_NODE, CUT_OFF_NODE, CUT_FROM_SERVER, CUT_BETWEEN_NODES)
                .contains(this);
    }

    /** Whether it ends all of a node's processes, and loses what they had not synced. */
    boolean resetsNodes() {
        return EnumSet.of(POWER_CUT, POWER_CUT_EVERYWHERE, FAIL_DISK).contains(this);
    }

    /** Whether it hits the data path, and can begin and end while the control plane is away. */
    boolean fitsInAnOutage() {
        return resetsNodes()
                || EnumSet.of(KILL_REPLICA_SERVER, STOP_REPLICA_SERVER, KILL_ENGINE, CUT_OFF_NODE, CUT_BETWEEN_NODES)
                        .contains(this);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
