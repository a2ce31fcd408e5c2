package dev.holdfast.sagas;

import dev.holdfast.sagas.backup.TargetRun;
import dev.holdfast.sagas.cluster.ClusterRun;
import dev.holdfast.sagas.cluster.DrainRun;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.VolumeRun;
import java.util.Optional;

/** How one kind of operation is carried out. */
public sealed interface Saga {
    record OfVolume(Flow<VolumeRun> flow) implements Saga {}

    record OfNode(Flow<DrainRun> flow) implements Saga {}

    record OfTarget(Flow<TargetRun> flow) implements Saga {}

    record OfCluster(Flow<ClusterRun> flow) implements Saga {}

    /** The operation is over in the decision that starts it. */
    record AtOnce() implements Saga {}

    default Optional<Flow<?>> anyFlow() {
        if (this instanceof OfVolume saga) {
            return Optional.of(saga.flow());
        } else if (this instanceof OfTarget saga) {
            return Optional.of(saga.flow());
        } else if (this instanceof OfNode saga) {
            return Optional.of(saga.flow());
        }
        return this instanceof OfCluster saga ? Optional.of(saga.flow()) : Optional.empty();
    }
}
