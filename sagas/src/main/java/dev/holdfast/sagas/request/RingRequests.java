package dev.holdfast.sagas.request;

import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.ClusterCommand.AdoptRing;
import dev.holdfast.commands.ClusterCommand.EnableRing;
import dev.holdfast.commands.ClusterCommand.RecoverRing;
import dev.holdfast.commands.ClusterCommand.RepairRing;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.ring.RingConfig;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.membership.RingSurvey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The requests about the corosync ring. A repeat joins the operation that is running, whatever that has changed so far. */
public final class RingRequests {
    private static final String DEFAULT_NAME = "holdfast";

    private RingRequests() {}

    public static ClusterCommand enable(ClusterSnapshot cluster, @Nullable String wanted, boolean adopt) {
        if (adopt && wanted != null) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "An adopted ring keeps its name.", "Leave out 'name' or 'adopt'.");
        }
        String name = new RingConfig(wanted == null ? DEFAULT_NAME : wanted.strip(), 0, List.of()).name();
        Ring ring = cluster.state().ring();
        if (ring != null && wanted != null && !ring.config().name().equals(name)) {
            throw RefusalCode.NAME_TAKEN.exception(
                    "This cluster already has the ring " + ring.config().name() + ".",
                    "A cluster has one ring for life.");
        } else if (ring == null && adopt) {
            return new AdoptRing(new RingSurvey(cluster).existingRing());
        } else if (ring == null) {
            new RingSurvey(cluster).requireNoRing();
        }
        return new EnableRing(name);
    }

    public static ClusterCommand repair(ClusterSnapshot cluster) {
        if (cluster.state().operation(OperationKind.REPAIR_RING).isEmpty()) {
            new RingSurvey(cluster).requireRepairable();
        }
        return new RepairRing();
    }

    /** {@code without} has to name every absent voter. */
    public static ClusterCommand recover(ClusterSnapshot cluster, List<String> without) {
        boolean running = cluster.state().operation(OperationKind.RECOVER_RING).isPresent();
        return new RecoverRing(running ? List.of() : new RingSurvey(cluster).confirmedAbsent(without));
    }
}
