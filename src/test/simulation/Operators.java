package simulation;

import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.ClusterCommand.AdmitNode;
import dev.holdfast.commands.ClusterCommand.OfferUninstall;
import dev.holdfast.commands.ClusterCommand.SteerUpgrade;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand.DetachVolume;
import dev.holdfast.commands.cluster.InstallationState;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.upgrade.UpgradePlan;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.Version;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.membership.Departure;
import dev.holdfast.sagas.membership.RingDrift;
import dev.holdfast.sagas.request.ClusterUpgrade;
import dev.holdfast.sagas.request.IfMatch;
import dev.holdfast.sagas.request.Intent;
import dev.holdfast.sagas.request.Lookups;
import dev.holdfast.sagas.request.NodeRemoval;
import dev.holdfast.sagas.request.NodeRequests;
import dev.holdfast.sagas.request.OperationRequests;
import dev.holdfast.sagas.request.RingRequests;
import dev.holdfast.sagas.request.UninstallRequests;
import dev.holdfast.sagas.upgrade.Preflight;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Those who look after the cluster: they add, patch, drain and remove nodes, upgrade and roll back, and sometimes try to uninstall. */
final class Operators {
    static final Actor ACTOR = new Actor("operator");
    private static final int MOST_NODES = 8;
    private static final int ENOUGH_NODES = 3;

    /** The volumes that a removal was allowed to lose, and those that a confirmed uninstall was allowed to delete. */
    final Set<VolumeId> forfeited = new HashSet<>();

    final Set<VolumeId> doomed = new HashSet<>();

    private final World world;
    private final ModelServer server;
    private final Network network;
    private final Ledger ledger;
    private String confirmation = "never given";
    private String offeredFor;
    private Instant offeredAt;

    Operators(World world, ModelServer server, Network network, Ledger ledger) {
        this.world = world;
        this.server = server;
        this.network = network;
        this.ledger = ledger;
    }

    static Version after(Version version) {
        return new Version(version.major() + "." + (version.minor() + 1) + ".0");
    }

    /** A node of the version that the cluster has, or is heading for. */
    void join() {
        int number = network.nodes.size() + 1;
        ModelNode node = new ModelNode(world, network, ledger, server.clusterId, "node-" + number, Size.gibibytes(8));
        node.zone = new Tag("zone-" + number % 3);
        node.host.version = server.state()
                .latestUpgrade()
                .filter(Upgrade::goesForward)
                .map(upgrade -> upgrade.plan().version())
                .or(() -> Preflight.versionOf(snapshot()))
                .orElse(ModelHost.FIRST);
        node.host.settled = node.host.version;
        if (ask(new AdmitNode(node.ref)) instanceof Reply.Noted) {
            network.nodes.add(node);
            server.heard(node);
        }
    }

    void act() {
        ClusterSnapshot snapshot = snapshot();
        NodeRef node = world.pick(snapshot.state().members()).orElse(null);
        int roll = world.random.nextInt(112);
        if (node == null || roll < 12) {
            if (network.nodes.size() < MOST_NODES) {
                join();
            }
        } else if (roll < 22) {
            request(() -> on(node).drain());
        } else if (roll < 32) {
            request(() -> on(node).setCordon(world.chance(0.2)));
        } else if (roll < 44) {
            remove(snapshot, node, world.chance(0.4), world.chance(0.3));
        } else if (roll < 48) {
            world.pick(snapshot.state().works()).ifPresent(this::cancel);
        } else if (roll < 68) {
            upgrade(snapshot);
        } else if (roll < 84) {
            snapshot.state()
                    .latestUpgrade()
                    .ifPresent(upgrade -> steer(
                            upgrade,
                            world.pick(List.of(SteerUpgrade.Action.values())).orElseThrow()));
        } else if (roll < 88) {
            toCluster(() -> RingRequests.repair(snapshot));
        } else if (roll < 100) {
            uninstall(snapshot);
        } else if (roll < 109) {
            request(() -> on(node).startMaintenance(someVolumes(snapshot)));
        } else {
            request(() -> on(node).endMaintenance());
        }
    }

    /** Once the faults have stopped: whatever waits for an operator gets one. */
    void tidy() {
        ClusterSnapshot snapshot = snapshot();
        ClusterState cluster = snapshot.state();
        cluster.members().stream()
                .filter(node -> cluster.operation(OperationKind.START_MAINTENANCE, node.id())
                                .isPresent()
                        || cluster.maintenanceOf(node.id())
                                .filter(ClusterOperation::allowsDowntime)
                                .isPresent())
                .forEach(node -> request(() -> on(node).endMaintenance()));
        // A maintenance waits for a faulted volume for as long as that has no good replica, which may be for ever.
        cluster.members().stream()
                .filter(node -> snapshot.volumes().stream()
                        .anyMatch(volume -> volume.facts().health() == Health.FAULTED
                                && volume.facts().replicas().stream()
                                        .anyMatch(replica -> replica.node().equals(node))))
                .flatMap(node -> cluster.maintenanceOf(node.id()).stream())
                .filter(operation -> operation.step() == Step.AWAIT_REPAIRS)
                .forEach(this::cancel);
        if (cluster.installation().state() != InstallationState.ACTIVE) {
            snapshot.volumes().stream()
                    .filter(volume -> volume.facts().attachedTo() != null)
                    .forEach(volume -> ask(new DetachVolume(volume.id(), null, Precondition.NONE)));
            cluster.operation(OperationKind.UNINSTALL)
                    .filter(operation -> snapshot.isOverdue(operation, Duration.ofMinutes(2)))
                    .ifPresent(this::cancel);
            return;
        }
        cluster.latestUpgrade()
                .filter(upgrade -> upgrade.state() == Upgrade.State.PAUSED)
                .ifPresent(upgrade -> steer(upgrade, SteerUpgrade.Action.RESUME));
        cluster.latestUpgrade()
                .filter(upgrade -> upgrade.state() == Upgrade.State.ROLLING_BACK)
                .ifPresent(upgrade -> steer(upgrade, SteerUpgrade.Action.ROLLBACK));
        for (ClusterSnapshot.NodeStatus node : snapshot.nodes()) {
            Optional<ClusterOperation> removal = cluster.removalOf(node.node().id());
            if (network.isLost(node.node())) {
                if (snapshot.isGone(node.node())) {
                    remove(snapshot, node.node(), false, true);
                }
            } else if (removal.isPresent()) {
                removal.filter(operation -> snapshot.isOverdue(operation, Duration.ofMinutes(2)))
                        .ifPresent(this::cancel);
            } else if (node.standing().cordoned()) {
                request(() -> on(node.node()).setCordon(false));
            }
        }
        if (server.state().members().stream()
                        .filter(node -> !network.isLost(node)
                                && cluster.removalOf(node.id()).isEmpty())
                        .count()
                < ENOUGH_NODES) {
            join();
        }
        tidyRing(snapshot);
    }

    private void tidyRing(ClusterSnapshot snapshot) {
        Ring ring = snapshot.state().ring();
        if (ring == null || snapshot.state().ringHolder().isPresent() || snapshot.listeningSince() == null) {
            return;
        }
        List<RingSeat> dead = ring.config().seats().stream()
                .filter(seat -> network.node(seat.nodeId()).lost)
                .toList();
        if (!ring.failedJoins().isEmpty() || !RingDrift.in(snapshot).isEmpty()) {
            toCluster(() -> RingRequests.repair(snapshot));
        } else if (!dead.isEmpty() && !ring.config().quorum(snapshot.up()).quorate()) {
            toCluster(() -> RingRequests.recover(
                    snapshot, dead.stream().map(RingSeat::label).toList()));
        }
    }

    private void remove(ClusterSnapshot snapshot, NodeRef node, boolean drain, boolean acceptLoss) {
        Departure departure = new Departure(snapshot, node);
        List<VolumeId> lose = acceptLoss
                ? departure.lost().stream()
                        .map(ClusterSnapshot.VolumeStatus::id)
                        .toList()
                : List.of();
        if (request(() -> new NodeRemoval(drain, lose, null).remove(server.views, snapshot, node.name(), IfMatch.NONE))
                instanceof Reply.Accepted) {
            forfeited.addAll(lose);
        }
    }

    private List<VolumeName> someVolumes(ClusterSnapshot snapshot) {
        return snapshot.volumes().stream()
                .filter(volume -> world.chance(0.7))
                .map(ClusterSnapshot.VolumeStatus::name)
                .toList();
    }

    private void upgrade(ClusterSnapshot snapshot) {
        List<VolumeName> except = someVolumes(snapshot);
        Version target = after(Preflight.versionOf(snapshot).orElse(ModelHost.FIRST));
        toCluster(() -> new ClusterUpgrade(
                        target, UpgradePlan.Strategy.IN_PLACE, except, 20 + world.random.nextInt(100), null)
                .start(snapshot));
    }

    private void steer(Upgrade upgrade, SteerUpgrade.Action action) {
        toCluster(() -> new SteerUpgrade(upgrade.id(), action));
    }

    /** Most of these are strays, like a package manager's delete hook: they bring a confirmation that is used, stale or made up. */
    private void uninstall(ClusterSnapshot snapshot) {
        List<VolumeId> volumes = snapshot.volumes().stream()
                .map(ClusterSnapshot.VolumeStatus::id)
                .toList();
        String scope = UninstallRequests.scope(server.views, snapshot, "simulated");
        Duration life = Duration.ofSeconds(40);
        if (world.chance(0.4)) {
            String fresh = "confirmation " + server.log.size();
            if (ask(new OfferUninstall(fresh, scope, world.now().plus(life))) instanceof Reply.Noted) {
                confirmation = fresh;
                offeredFor = volumes.toString();
                offeredAt = world.now();
            }
            if (world.chance(0.5)) {
                return;
            }
        }
        boolean genuine = world.chance(0.4);
        boolean allowed = genuine
                && volumes.toString().equals(offeredFor)
                && world.now().isBefore(offeredAt.plus(life))
                && server.state().latestUpgrade().filter(Upgrade::underWay).isEmpty();
        boolean accepted =
                toCluster(() -> UninstallRequests.confirm(snapshot, genuine ? confirmation : "made up", scope))
                        instanceof Reply.Accepted;
        Violation.unless(allowed || !accepted, "P7", () -> "an uninstall was accepted without a valid confirmation");
        world.count(accepted ? "uninstalls confirmed" : "uninstalls refused");
        if (accepted) {
            offeredFor = null;
            doomed.addAll(volumes);
        }
    }

    private ClusterSnapshot snapshot() {
        return server.snapshot();
    }

    private NodeRequests on(NodeRef node) {
        return new NodeRequests(
                server.views, Lookups.node(server.views, node.name()).node(), IfMatch.NONE);
    }

    private void cancel(ClusterOperation operation) {
        request(() -> OperationRequests.cancel(server.views, operation.id(), IfMatch.NONE));
    }

    private Reply toCluster(Supplier<ClusterCommand> command) {
        return request(() -> Intent.toCluster(server.views, IfMatch.NONE, command));
    }

    private Reply request(Supplier<Intent> rules) {
        return server.request(Origin.of(ACTOR), rules);
    }

    /** For a command that only its aggregate has rules for. */
    private Reply ask(Command command) {
        return request(() -> Intent.send(command));
    }
}
