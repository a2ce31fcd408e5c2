package dev.holdfast.aggregates;

import dev.holdfast.aggregates.backup.TargetState;
import dev.holdfast.aggregates.cluster.ClusterRules;
import dev.holdfast.aggregates.cluster.state.Cluster;
import dev.holdfast.aggregates.name.NameRules;
import dev.holdfast.aggregates.node.Node;
import dev.holdfast.aggregates.node.NodeRules;
import dev.holdfast.aggregates.volume.VolumeRules;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.VolumeId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The state of an aggregate of any kind. It is null before the first event. */
public sealed interface AggregateState {
    record OfVolume(Volume volume) implements AggregateState {}

    record OfNode(Node node) implements AggregateState {}

    record OfName(@Nullable VolumeId holder) implements AggregateState {}

    record OfCluster(Cluster cluster) implements AggregateState {}

    record OfTarget(TargetState target) implements AggregateState {}

    static AggregateState after(@Nullable AggregateState state, Logged logged) {
        Recorded event = logged.recorded();
        return switch (logged.aggregateType()) {
            case VOLUME -> new OfVolume(new VolumeRules().evolve(volume(state), event));
            case NODE -> new OfNode(new NodeRules().evolve(node(state), event));
            case VOLUME_NAME ->
                new OfName(new NameRules().evolve(holder(state), event).orElse(null));
            case CLUSTER -> new OfCluster(new ClusterRules().evolve(cluster(state), event));
            case BACKUP_TARGET -> new OfTarget(target(state).on(event));
            case REQUEST -> throw new IllegalArgumentException("A request takes no commands");
        };
    }

    static Volume volume(@Nullable AggregateState state) {
        return state instanceof OfVolume known ? known.volume() : new VolumeRules().initial();
    }

    static Node node(@Nullable AggregateState state) {
        return state instanceof OfNode known ? known.node() : new NodeRules().initial();
    }

    static Optional<VolumeId> holder(@Nullable AggregateState state) {
        return Optional.ofNullable(state instanceof OfName known ? known.holder() : null);
    }

    static Cluster cluster(@Nullable AggregateState state) {
        return state instanceof OfCluster known ? known.cluster() : new ClusterRules().initial();
    }

    static TargetState target(@Nullable AggregateState state) {
        return state instanceof OfTarget known ? known.target() : TargetState.ABSENT;
    }
}
