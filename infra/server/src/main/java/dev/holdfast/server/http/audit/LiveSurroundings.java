package dev.holdfast.server.http.audit;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.projections.audit.Surroundings;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.order.OpenOrderView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.server.http.operation.OperationReader;
import dev.holdfast.server.runtime.planning.RepairScheduler;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;

/** The cluster as the live views have it, with what only a running server knows. */
@Singleton
record LiveSurroundings(ViewReader views, RepairScheduler repairs, OperationReader operations) implements Surroundings {

    @Override
    public ClusterSummary cluster() {
        return views.peek(Views::cluster).orElseThrow();
    }

    @Override
    public List<NodeView> nodes() {
        return views.peek(Views::nodes);
    }

    @Override
    public List<VolumeView> volumes() {
        return views.peek(Views::volumes);
    }

    @Override
    public List<OpenOrderView> openOrders(NodeId node) {
        return views.peek(current -> current.openOrders(node));
    }

    @Override
    public Optional<OperationView> operation(OperationId id) {
        return views.peek(current -> current.operation(id));
    }

    @Override
    public Optional<String> plannerSays(VolumeId volume) {
        return repairs.waitingOn(volume);
    }

    @Override
    public Optional<String> waitingOn(OperationView operation) {
        return Optional.ofNullable(operations.present(List.of(operation)).get(0).waitingOn());
    }
}
