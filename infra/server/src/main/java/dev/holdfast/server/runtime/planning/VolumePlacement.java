package dev.holdfast.server.runtime.planning;

import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.store.OperationSearch;
import dev.holdfast.sagas.planning.ClusterView;
import dev.holdfast.sagas.planning.Placer;
import dev.holdfast.sagas.request.PendingPlacements;
import dev.holdfast.sagas.view.ClusterViews;
import dev.holdfast.server.runtime.node.Inventories;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Chooses the nodes of new volumes. */
@Singleton
public final class VolumePlacement {
    private static final OperationSearch ANY = new OperationSearch(null, null, List.of(), List.of());

    /** All creates that arrive while the views stand still share one reading of the nodes. */
    private record Reading(PendingPlacements.Round round, ClusterSummary cluster, List<NodeView> nodes) {}

    private final Inventories inventories;
    private final Ids ids;
    private final PendingPlacements pending = new PendingPlacements();
    private final Supplier<Reading> readings;

    VolumePlacement(ViewReader views, Inventories inventories, Ids ids) {
        this.inventories = inventories;
        this.ids = ids;
        this.readings = views.remembering(current -> new Reading(
                pending.nextRound(
                        views.known(),
                        Instant.now(),
                        after -> current.operations(ANY, false, after, Integer.MAX_VALUE)),
                current.cluster().orElseThrow(),
                current.nodes()));
    }

    /** Within a read of the views. */
    public List<Placement> place(VolumeName name, VolumeSpec spec, @Nullable NodeRef only) {
        Reading reading = readings.get();
        ClusterView view = ClusterViews.forNewVolume(
                Instant.now(), reading.cluster(), reading.nodes(), only, inventories::usageOf);
        return pending.place(reading.round(), view.now(), name, spec, () -> new Placer(view, ids));
    }
}
