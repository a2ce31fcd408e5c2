package dev.holdfast.aggregates;

import dev.holdfast.aggregates.cluster.ClusterRules;
import dev.holdfast.aggregates.cluster.state.Cluster;
import dev.holdfast.aggregates.decision.Rules;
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

/** The state of an aggregate of any kind. */
public sealed interface AggregateState {
    record OfVolume(Volume volume) implements AggregateState {}

    record OfNode(Node node) implements AggregateState {}

    record OfName(Optional<VolumeId> holder) implements AggregateState {}

    record OfCluster(Cluster cluster) implements AggregateState {}

    /** {@code state} is null before the first event. */
    static AggregateState after(@Nullable AggregateState state, Logged logged) {
        Recorded event = logged.recorded();
        return switch (logged.aggregateType()) {
            case VOLUME ->
                new OfVolume(next(new VolumeRules(), state instanceof OfVolume known ? known.volume() : null, event));
            case NODE -> new OfNode(next(new NodeRules(), state instanceof OfNode known ? known.node() : null, event));
            case VOLUME_NAME ->
                new OfName(new NameRules()
                        .evolve(state instanceof OfName known ? known.holder() : Optional.empty(), event));
            case CLUSTER ->
                new OfCluster(
                        next(new ClusterRules(), state instanceof OfCluster known ? known.cluster() : null, event));
            case REQUEST -> throw new IllegalArgumentException("A request takes no commands");
        };
    }

    private static <S> S next(Rules<S, ?> rules, @Nullable S state, Recorded event) {
        return rules.evolve(state == null ? rules.initial() : state, event);
    }
}
