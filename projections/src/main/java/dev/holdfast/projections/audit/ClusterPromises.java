package dev.holdfast.projections.audit;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.ClusterEvent.ClusterFounded;
import dev.holdfast.commands.event.ClusterEvent.NodeAdmitted;
import dev.holdfast.commands.event.ClusterEvent.NodeRemoved;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.RingEvent.RingChanged;
import dev.holdfast.commands.event.RingEvent.RingFounded;
import dev.holdfast.commands.event.VolumeEvent.VolumeLost;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.ring.RingSeat;
import java.util.function.BiConsumer;

/** What the history has to show for P6 and P7, and for P4 when a node is removed. */
final class ClusterPromises {
    private final BiConsumer<String, String> breach;

    private ClusterState cluster = ClusterState.EMPTY;
    private boolean founded;

    ClusterPromises(BiConsumer<String, String> breach) {
        this.breach = breach;
    }

    void check(Logged logged) {
        Event event = logged.event();
        if (event instanceof ClusterFounded ? founded : logged.position() == 1) {
            breach.accept(
                    "P6", founded ? "the cluster was founded again" : "the history does not begin with the founding");
        }
        founded |= event instanceof ClusterFounded;
        if (logged.aggregateType() == AggregateType.CLUSTER) {
            checkMembers(event);
            cluster = cluster.on(logged.recorded());

        } else if (event instanceof VolumeLost lost) {
            boolean named = cluster.removalOf(lost.node().id())
                    .filter(operation -> operation.removal().lose().contains(new VolumeId(logged.aggregateId())))
                    .isPresent();
            if (!named) {
                breach.accept("P4", "it was lost with " + lost.node() + ", whose removal did not name it");
            }
        } else if (event instanceof OperationStarted started
                && started.kind() == OperationKind.DELETE
                && !Causes.wasAskedFor(logged)
                && !cluster.installation().doomed().contains(new VolumeId(logged.aggregateId()))) {
            breach.accept(
                    "P7",
                    "Holdfast began to delete it, though no caller had asked, and no uninstall was confirmed for it");
        }
    }

    private void checkMembers(Event event) {
        Ring ring = cluster.ring();
        if (event instanceof RingFounded && ring != null && ring.founded()) {
            breach.accept("P6", "the ring was founded again");
        } else if (event instanceof NodeAdmitted admitted
                && (cluster.removed().contains(admitted.node().id())
                        || cluster.member(admitted.node().name()).isPresent())) {
            breach.accept("P6", "a node was admitted under a removed identity, or a member's name");
        } else if (event instanceof NodeRemoved removed
                && ring != null
                && ring.config().seatOf(removed.node().id()).isPresent()) {
            breach.accept("P6", removed.node() + " left the cluster, and kept its vote");
        } else if (event instanceof RingChanged changed
                && changed.config().seats().stream()
                        .map(RingSeat::nodeId)
                        .anyMatch(holder ->
                                holder != null && cluster.member(holder).isEmpty())) {
            breach.accept("P6", "a seat in the ring went to a node that is no member");
        }
    }
}
