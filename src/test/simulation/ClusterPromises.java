package simulation;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.event.ClusterEvent.NodeRemoved;
import dev.holdfast.commands.event.ClusterEvent.UninstallStarted;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.RingEvent.RingChanged;
import dev.holdfast.commands.event.RingEvent.RingFounded;
import dev.holdfast.commands.event.RingEvent.RingRecoveryConfirmed;
import dev.holdfast.commands.event.VolumeEvent.VolumeLost;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.value.Version;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The promises about membership and upgrades. They are judged from the log and the modelled nodes, not from the cluster's own state. */
final class ClusterPromises {
    private final ModelServer server;
    private final Network network;
    private final Operators operators;
    private final Set<EventId> ofUpgrades = new HashSet<>();
    private final Set<OperationId> upgradeOperations = new HashSet<>();
    private Set<Integer> seats = Set.of();
    private boolean founded;
    private boolean recovering;
    private int cursor;

    ClusterPromises(ModelServer server, Network network, Operators operators) {
        this.server = server;
        this.network = network;
        this.operators = operators;
    }

    void checkSafety() {
        for (; cursor < server.log.size(); cursor++) {
            Logged logged = server.log.get(cursor);
            checkRing(logged.event());
            checkDestruction(logged);
        }
    }

    void checkRest() {
        ClusterState cluster = server.state();
        Violation.unless(
                cluster.works().isEmpty() && cluster.orders().isEmpty(),
                "P8",
                () -> "the cluster is still busy: " + cluster.works() + cluster.orders());
        for (ModelNode node : network.nodes) {
            if (cluster.members().contains(node.ref) && !node.lost) {
                Violation.unless(
                        node.behind().isEmpty() && node.host.version.equals(node.host.settled),
                        "P8",
                        () -> node.ref + " still runs another release for " + node.behind());
                if (cluster.ring() != null) {
                    Set<NodeId> voters = node.host.running == null
                            ? Set.of()
                            : node.host.running.seats().stream()
                                    .map(RingSeat::nodeId)
                                    .collect(Collectors.toSet());
                    Violation.unless(
                            voters.equals(
                                    cluster.members().stream().map(NodeRef::id).collect(Collectors.toSet())),
                            "P6",
                            () -> node.ref + " expects the votes of " + voters + ", and the members are "
                                    + cluster.members());
                }
            }
        }
        cluster.latestUpgrade()
                .ifPresent(upgrade -> upgrade.plan().nodes().stream()
                        .filter(turn -> cluster.members().contains(turn.node()))
                        .forEach(turn -> {
                            Version expected = upgrade.state() == Upgrade.State.ROLLED_BACK
                                    ? turn.from()
                                    : upgrade.plan().version();
                            Version found = network.node(turn.node().id()).host.version;
                            Violation.unless(
                                    found.equals(expected),
                                    "P8",
                                    () -> turn.node() + " runs " + found + " after " + upgrade);
                        }));
    }

    private void checkRing(Event event) {
        if (event instanceof RingFounded) {
            Violation.unless(!founded, "P6", () -> "the ring was founded twice");
            founded = true;
        } else if (event instanceof RingRecoveryConfirmed || event instanceof UninstallStarted) {
            recovering = true;
        } else if (event instanceof RingChanged changed) {
            Set<Integer> next =
                    changed.config().seats().stream().map(RingSeat::ringId).collect(Collectors.toSet());
            long differing = Stream.concat(seats.stream(), next.stream())
                    .filter(id -> seats.contains(id) != next.contains(id))
                    .count();
            Violation.unless(
                    differing <= 1 || recovering,
                    "P6",
                    () -> "the voters went from " + seats + " to " + next + " at once");
            seats = next;
        } else if (event instanceof NodeRemoved removed && server.state().ring() != null) {
            Violation.unless(
                    !server.state().votes(removed.node().id()),
                    "P6",
                    () -> removed.node() + " was removed, and keeps its vote");
        }
    }

    private void checkDestruction(Logged logged) {
        Event event = logged.event();
        Origin origin = logged.recorded().origin();
        if (event instanceof OperationStarted started
                && (started.kind() == OperationKind.UPGRADE || started.kind() == OperationKind.ROLLBACK)) {
            upgradeOperations.add(started.operationId());
        }
        if (upgradeOperations.contains(origin.operationId())) {
            ofUpgrades.add(logged.recorded().id());
        }
        if (event instanceof OperationStarted started
                && (started.kind() == OperationKind.DELETE || started.kind() == OperationKind.REMOVE_REPLICA)) {
            Violation.unless(
                    !ofUpgrades.contains(origin.causedBy()),
                    "P7",
                    () -> "an upgrade or a rollback started a " + started.kind());
            Violation.unless(
                    started.kind() != OperationKind.DELETE
                            || !origin.initiatedBy().equals(Operators.ACTOR)
                            || operators.doomed.contains(new VolumeId(logged.aggregateId())),
                    "P7",
                    () -> "an uninstall deleted " + logged.recorded().subject() + ", which it was not confirmed for");
        } else if (event instanceof VolumeLost) {
            Violation.unless(
                    operators.forfeited.contains(new VolumeId(logged.aggregateId())),
                    "P4",
                    () -> "a removal lost " + logged.recorded().subject() + ", which it did not name");
        }
    }
}
