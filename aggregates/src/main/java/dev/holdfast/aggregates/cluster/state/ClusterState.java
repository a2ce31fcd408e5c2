package dev.holdfast.aggregates.cluster.state;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.aggregates.node.NodeStanding;
import dev.holdfast.commands.event.ClusterEvent;
import dev.holdfast.commands.event.ClusterEvent.NodeAdmitted;
import dev.holdfast.commands.event.ClusterEvent.NodeRemoved;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.NodeOrderEvent;
import dev.holdfast.commands.event.NodeOrderEvent.NodeOrderIssued;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.RecoveryEvent.RosterAdopted;
import dev.holdfast.commands.event.UpgradeEvent.UpgradeStarted;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.node.NodeState;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.ring.Quorum;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.upgrade.UpgradePlan;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.TypeNames;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The cluster's members, ring, upgrades and running operations. The rules, the sagas and the views all need the whole
 * of it, so they share this one fold.
 *
 * @param removed the identities that are refused for good
 * @param upgrades the latest attempts, oldest first
 * @param works the running operations, under the name that the stored views have for them
 * @param schedules by name
 */
public record ClusterState(
        List<NodeRef> members,
        List<NodeId> removed,
        @Nullable Ring ring,
        List<Upgrade> upgrades,
        Installation installation,
        List<ClusterOperation> works,
        List<OpenOrder> orders,
        List<Schedule> schedules) {
    public static final ClusterState EMPTY = new ClusterState(
            List.of(), List.of(), null, List.of(), Installation.ACTIVE, List.of(), List.of(), List.of());
    private static final int UPGRADES_KEPT = 20;

    /** Format 3 has no schedules. */
    public ClusterState {
        schedules = requireNonNullElse(schedules, List.of());
    }

    /** An order may outlive its operation, which is how a member that was away catches up. */
    public record OpenOrder(NodeOrderIssued issued, EventId eventId, Origin origin) {
        boolean belongsTo(ClusterOperation operation) {
            return operation.id().equals(origin.operationId());
        }
    }

    public Optional<NodeRef> member(NodeId id) {
        return members.stream().filter(node -> node.id().equals(id)).findFirst();
    }

    public NodeRef requireMember(NodeId id) {
        return member(id)
                .orElseThrow(() -> RefusalCode.NODE_NOT_FOUND.exception(
                        "There is no node " + id + ".", "List the nodes with 'holdfast node list'."));
    }

    public Optional<NodeRef> member(NodeName name) {
        return members.stream().filter(node -> node.name().equals(name)).findFirst();
    }

    public Optional<Schedule> schedule(ScheduleName name) {
        return schedules.stream()
                .filter(schedule -> schedule.name().equals(name))
                .findFirst();
    }

    /** Without a ring, every member does. */
    public boolean votes(NodeId node) {
        return ring == null
                ? member(node).isPresent()
                : ring.config().seatOf(node).isPresent();
    }

    public NodeState stateOf(NodeId node, NodeStanding standing) {
        if (removalOf(node).isPresent()) {
            return NodeState.REMOVING;
        } else if (standing.drain() != null) {
            return NodeState.DRAINING;
        } else if (maintenanceOf(node).isPresent()) {
            return NodeState.MAINTENANCE;
        }
        boolean joining = operation(OperationKind.JOIN, node).isPresent();
        return votes(node) && !joining ? NodeState.ACTIVE : NodeState.JOINING;
    }

    public Quorum quorum(Collection<NodeId> up) {
        return ring == null
                ? new Quorum(members.size(), (int)
                        members.stream().filter(node -> up.contains(node.id())).count())
                : ring.config().quorum(up);
    }

    /** Why the member cannot be removed while just these are up. Those that are on their way out count as gone. */
    public Optional<String> objectionToRemoving(NodeRef node, Collection<NodeId> up) {
        if (ring != null) {
            Ring current = ring;
            return current.config().seatOf(node.id()).flatMap(seat -> current.objectionToDropping(seat, up));
        }
        List<NodeRef> staying = members.stream()
                .filter(other -> !other.equals(node) && removalOf(other.id()).isEmpty())
                .toList();
        Quorum after = new Quorum(staying.size(), (int)
                staying.stream().filter(other -> up.contains(other.id())).count());
        // No ring can be split here, so giving up on an absent node is always a step towards a quorum.
        return !up.contains(node.id()) || after.quorate()
                ? Optional.empty()
                : Optional.of(
                        staying.isEmpty()
                                ? node
                                        + " is the last member that would stay, and quorum needs 1 vote. Only 'holdfast uninstall' removes every node."
                                : "Without " + node + ", the cluster would have " + after + ".");
    }

    public Optional<ClusterOperation> operation(@Nullable OperationId id) {
        return works.stream().filter(operation -> operation.id().equals(id)).findFirst();
    }

    public Optional<ClusterOperation> operation(OperationKind kind) {
        return works.stream().filter(operation -> operation.kind() == kind).findFirst();
    }

    public Optional<ClusterOperation> operation(OperationKind kind, NodeId node) {
        return works.stream()
                .filter(operation -> operation.kind() == kind
                        && operation.node().map(NodeRef::id).equals(Optional.of(node)))
                .findFirst();
    }

    public Optional<ClusterOperation> maintenanceOf(NodeId node) {
        return operation(OperationKind.MAINTENANCE, node);
    }

    /** Whether a maintenance keeps the node's replicas from being replaced, and new ones off it. */
    public boolean keepsReplicasOf(NodeId node) {
        return maintenanceOf(node)
                .filter(operation -> operation.step() != Step.AWAIT_REPAIRS)
                .isPresent();
    }

    /** Of these nodes, those that are not in maintenance, and so can be counted on. */
    public List<NodeId> outOfMaintenance(List<NodeId> nodes) {
        return nodes.stream().filter(node -> maintenanceOf(node).isEmpty()).toList();
    }

    public Optional<ClusterOperation> removalOf(NodeId node) {
        return works.stream()
                .filter(operation -> operation.request().removal() != null
                        && operation.removal().node().id().equals(node))
                .findFirst();
    }

    public Optional<ClusterOperation> ringHolder() {
        return works.stream().filter(ClusterOperation::holdsRing).findFirst();
    }

    /** The nodes that have yet to answer the operation. */
    public List<NodeRef> awaited(ClusterOperation operation) {
        return orders.stream()
                .filter(open -> open.belongsTo(operation))
                .map(open -> open.issued().node())
                .toList();
    }

    public Optional<Upgrade> latestUpgrade() {
        return upgrades.stream().reduce((older, newer) -> newer);
    }

    public Upgrade upgrade(OperationId id) {
        return upgrades.stream()
                .filter(upgrade -> upgrade.id().equals(id))
                .findFirst()
                .orElseThrow(() -> RefusalCode.UPGRADE_NOT_FOUND.exception(
                        "There is no upgrade " + id + ".", "List them with 'holdfast upgrade list'."));
    }

    /** The members that the upgrade has yet to take, in order. A node that is replaced is done only once it is gone. */
    public List<NodeRef> pendingIn(Upgrade upgrade) {
        return upgrade.plan().nodes().stream()
                .map(UpgradePlan.Entry::node)
                .filter(node -> members.contains(node)
                        && !(upgrade.inPlace() && upgrade.changed().contains(node)))
                .toList();
    }

    /** Whether the upgrade or its rollback is at a node, and that node has not been removed meanwhile. */
    public boolean hasMemberUnderWay(Upgrade upgrade) {
        return upgrade.current() != null && members.contains(upgrade.current());
    }

    /** The members that a rollback has yet to take back, oldest change first. */
    public List<NodeRef> toRollBack(Upgrade upgrade) {
        return upgrade.inPlace()
                ? upgrade.changed().stream().filter(members::contains).toList()
                : List.of();
    }

    /** A view may stop between an operation's first event and the one that says what it is to do. */
    public boolean isRequested(ClusterOperation operation) {
        return switch (operation.kind()) {
            case REMOVE_NODE, JOIN, START_MAINTENANCE, MAINTENANCE ->
                operation.node().isPresent();
            case UPGRADE -> upgrades.stream().anyMatch(upgrade -> upgrade.id().equals(operation.id()));
            default -> true;
        };
    }

    /** Whether the operation is moving nodes between releases, which no membership change may disturb. */
    public boolean switchesNodes(ClusterOperation operation) {
        return operation.kind() == OperationKind.ROLLBACK
                || (operation.kind() == OperationKind.UPGRADE
                        && operation.step() != Step.AWAIT_RESUME
                        && upgrade(operation.id()).inPlace());
    }

    /** The running operations that change the members or their ring, or keep a member out of service. */
    public List<ClusterOperation> membershipChanges() {
        return works.stream()
                .filter(operation -> operation.kind() != OperationKind.UPGRADE
                        && operation.kind() != OperationKind.ROLLBACK
                        && operation.kind() != OperationKind.START_MAINTENANCE)
                .toList();
    }

    public void refuseDuringUpgrade() {
        latestUpgrade().filter(Upgrade::underWay).ifPresent(upgrade -> {
            throw RefusalCode.CLUSTER_BUSY.exception(
                    "The upgrade " + upgrade.id() + " is " + TypeNames.spell(upgrade.state()) + ".", upgrade.wayOut());
        });
    }

    public ClusterState on(Recorded recorded) {
        Event event = recorded.event();
        if (event instanceof RosterAdopted adopted) {
            return new ClusterState(
                    members,
                    adopted.removed(),
                    adopted.ring(),
                    Stream.concat(
                                    upgrades.stream().filter(upgrade -> !upgrade.open()),
                                    Stream.ofNullable(adopted.upgrade()))
                            .toList(),
                    installation,
                    operationsAfter(recorded),
                    orders,
                    schedules);
        }
        List<NodeRef> nextMembers = members;
        List<NodeId> nextRemoved = removed;
        if (event instanceof NodeAdmitted admitted) {
            nextMembers = Immutables.plus(members, admitted.node());
        } else if (event instanceof NodeRemoved gone) {
            nextMembers =
                    members.stream().filter(node -> !node.equals(gone.node())).toList();
            nextRemoved = Immutables.plus(removed, gone.node().id());
        }
        return new ClusterState(
                nextMembers,
                nextRemoved,
                RingFold.after(ring, event),
                upgradesAfter(event),
                installation.on(event),
                operationsAfter(recorded),
                ordersAfter(recorded),
                schedulesAfter(event));
    }

    private List<Schedule> schedulesAfter(Event event) {
        if (event instanceof ClusterEvent.ClusterScheduleSet set) {
            return Stream.concat(schedulesBut(set.schedule().name()), Stream.of(set.schedule()))
                    .sorted(Comparator.comparing(schedule -> schedule.name().value()))
                    .toList();
        }
        return event instanceof ClusterEvent.ClusterScheduleRemoved removed
                ? schedulesBut(removed.name()).toList()
                : schedules;
    }

    private Stream<Schedule> schedulesBut(ScheduleName name) {
        return schedules.stream().filter(schedule -> !schedule.name().equals(name));
    }

    private List<Upgrade> upgradesAfter(Event event) {
        if (event instanceof UpgradeStarted started) {
            return Immutables.plus(
                    upgrades.subList(Math.max(0, upgrades.size() + 1 - UPGRADES_KEPT), upgrades.size()),
                    UpgradeFold.started(started));
        }
        return latestUpgrade()
                .map(latest ->
                        Immutables.plus(upgrades.subList(0, upgrades.size() - 1), UpgradeFold.after(latest, event)))
                .orElse(upgrades);
    }

    private List<ClusterOperation> operationsAfter(Recorded recorded) {
        if (recorded.event() instanceof OperationStarted started) {
            return Immutables.plus(works, ClusterOperation.of(started, recorded));
        }
        return works.stream()
                .filter(operation -> !(recorded.event() instanceof OperationEnded ended
                        && ended.operationId().equals(operation.id())))
                .map(operation ->
                        operation.id().equals(recorded.origin().operationId()) ? operation.on(recorded) : operation)
                .toList();
    }

    private List<OpenOrder> ordersAfter(Recorded recorded) {
        if (recorded.event() instanceof NodeOrderIssued issued) {
            return Immutables.plus(orders, new OpenOrder(issued, recorded.id(), recorded.origin()));
        }
        return recorded.event() instanceof NodeOrderEvent closed
                ? orders.stream()
                        .filter(open -> !open.issued().orderId().equals(closed.orderId()))
                        .toList()
                : orders;
    }
}
