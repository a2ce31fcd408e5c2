package dev.holdfast.projections.audit;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.order.OpenOrderView;
import dev.holdfast.projections.store.MemoryViews;
import dev.holdfast.projections.volume.VolumeView;
import java.util.List;
import java.util.Optional;

/** The rest of the cluster at some position. */
public interface Surroundings {
    ClusterSummary cluster();

    List<NodeView> nodes();

    /** Those that exist. */
    List<VolumeView> volumes();

    List<OpenOrderView> openOrders(NodeId node);

    /** It need not know one that has ended. */
    Optional<OperationView> operation(OperationId id);

    /** What only a running server knows: the planner's own words for why a repair has not started. */
    default Optional<String> plannerSays(VolumeId volume) {
        return Optional.empty();
    }

    /** A running server may know more than the events say, as when the operation is parked. */
    default Optional<String> waitingOn(OperationView operation) {
        return operation.waitingOn();
    }

    default Optional<NodeView> node(NodeName name) {
        return nodes().stream().filter(node -> node.node().name().equals(name)).findAny();
    }

    static Surroundings of(MemoryViews views) {
        return new Surroundings() {
            @Override
            public ClusterSummary cluster() {
                return views.all(ClusterSummary.class).get(0);
            }

            @Override
            public List<NodeView> nodes() {
                return views.all(NodeView.class).stream()
                        .filter(node -> !node.standing().retired())
                        .toList();
            }

            @Override
            public List<VolumeView> volumes() {
                return views.all(VolumeView.class).stream()
                        .filter(VolumeView::exists)
                        .toList();
            }

            @Override
            public List<OpenOrderView> openOrders(NodeId node) {
                return views.all(OpenOrderView.class).stream()
                        .filter(order -> order.nodeId().equals(node))
                        .toList();
            }

            @Override
            public Optional<OperationView> operation(OperationId id) {
                return views.find(OperationView.class, id.value());
            }
        };
    }
}
