package dev.holdfast.aggregates.volume.backup;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.volume.lifecycle.CreateRules;
import dev.holdfast.aggregates.volume.operation.VolumeChange;
import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.backup.RestorePoint;
import dev.holdfast.commands.order.Order;

/** Has each replica of a new volume read the backup. Each checks every block for itself. */
public final class RestoreStep extends CreateRules.CreateReplicas {
    @Override
    public void begin(VolumeChange change, Operation operation) {
        Volume volume = change.volume();
        RestorePoint point = requireNonNull(
                        requireNonNull(volume.layout().source()).restore())
                .point();
        for (Replica replica : volume.replicas().having(Replica.Standing.CREATING)) {
            change.order(
                    replica.node(),
                    new Order.RestoreReplica(
                            volume.id(),
                            volume.epoch(),
                            replica.id(),
                            replica.placement().diskId(),
                            volume.shape(),
                            operation.id(),
                            point.target(),
                            point.backup()));
        }
    }
}
