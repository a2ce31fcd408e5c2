package dev.holdfast.server.runtime.cluster;

import dev.holdfast.projections.store.Views;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.view.ClusterSnapshots;
import dev.holdfast.server.runtime.node.Inventories;
import dev.holdfast.server.runtime.node.Liveness;
import dev.holdfast.server.runtime.node.Measurements;
import dev.holdfast.server.runtime.planning.RepairScheduler;
import jakarta.inject.Singleton;
import java.time.Instant;

/** Puts the views and the live measurements together into a {@link ClusterSnapshot}. */
@Singleton
public record ClusterSnapshotReader(
        Liveness liveness, Measurements measurements, Inventories inventories, RepairScheduler repairs) {

    public ClusterSnapshot withVolumes(Views current) {
        return ClusterSnapshots.of(current, live(), (cluster, nodes) -> true);
    }

    public ClusterSnapshot withoutVolumes(Views current) {
        return ClusterSnapshots.of(current, live(), (cluster, nodes) -> false);
    }

    ClusterSnapshot forSagas(Views current) {
        return ClusterSnapshots.of(current, live(), ClusterSnapshots::needsVolumes);
    }

    private ClusterSnapshots.Live live() {
        return new ClusterSnapshots.Live(
                Instant.now(),
                liveness.listeningSince().orElse(null),
                measurements::reportOf,
                inventories::usageOf,
                repairs::waitingOn);
    }
}
