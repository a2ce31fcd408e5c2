package simulation;

import dev.holdfast.aggregates.backup.TargetRules;
import dev.holdfast.aggregates.backup.TargetState;
import dev.holdfast.aggregates.cluster.ClusterRules;
import dev.holdfast.aggregates.cluster.state.Cluster;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.aggregates.name.NameRules;
import dev.holdfast.aggregates.node.Node;
import dev.holdfast.aggregates.node.NodeRules;
import dev.holdfast.aggregates.volume.VolumeRules;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.ClusterCommand.FoundCluster;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.NameCommand;
import dev.holdfast.commands.NodeCommand;
import dev.holdfast.commands.NodeCommand.DescribeNode;
import dev.holdfast.commands.NodeCommand.SetReachable;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.TargetCommand;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.GiveUp;
import dev.holdfast.commands.VolumeCommand.Reconcile;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.OrderEvent;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.value.Version;
import dev.holdfast.commands.volume.Difference;
import dev.holdfast.projections.order.OpenOrderView;
import dev.holdfast.sagas.Saga;
import dev.holdfast.sagas.SagaState;
import dev.holdfast.sagas.Sagas;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.flow.Reaction;
import dev.holdfast.sagas.planning.RepairPlanner;
import dev.holdfast.sagas.request.Intent;
import dev.holdfast.sagas.snapshot.ChorePlanner;
import dev.holdfast.sagas.view.ClusterSnapshots;
import dev.holdfast.sagas.view.ClusterViews;
import dev.holdfast.sagas.view.InventoryComparison;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The control plane without its frameworks: the production rules, sagas, planner and folds, around a log in a list.
 * Each reader of the log advances only when the scheduler picks it, so any of them can lag.
 */
final class ModelServer {
    private static final Duration SILENCE = Duration.ofSeconds(10);

    private record Due(Instant at, GiveUp giveUp, Origin origin) {}

    final List<Logged> log = new ArrayList<>();
    final Store<Volume, VolumeCommand> volumes =
            new Store<>(new VolumeRules(), VolumeCommand.class, AggregateType.VOLUME);
    final Store<Node, NodeCommand> nodes = new Store<>(new NodeRules(), NodeCommand.class, AggregateType.NODE);
    final Store<Optional<VolumeId>, NameCommand> names =
            new Store<>(new NameRules(), NameCommand.class, AggregateType.VOLUME_NAME);
    final Store<Cluster, ClusterCommand> cluster =
            new Store<>(new ClusterRules(), ClusterCommand.class, AggregateType.CLUSTER);
    final Store<TargetState, TargetCommand> targets =
            new Store<>(new TargetRules(), TargetCommand.class, AggregateType.BACKUP_TARGET);
    final Map<NodeId, NodeReport> reports = new HashMap<>();
    final ModelViews views = new ModelViews();
    final Map<OperationId, SagaState> runs = new LinkedHashMap<>();
    final ClusterId clusterId;
    boolean up = true;

    private final World world;
    private final List<Store<?, ?>> stores = List.of(volumes, nodes, names, cluster, targets);

    private final List<Due> deadlines = new ArrayList<>();
    private final Map<NodeId, Instant> heardAt = new LinkedHashMap<>();
    private final Map<NodeId, List<Difference>> sighted = new HashMap<>();
    private final Map<NodeId, Version> described = new HashMap<>();
    private Instant listeningSince;
    private int sagaCursor;
    private int viewCursor;
    private int orderCursor;

    ModelServer(World world, Settings settings) {
        this.world = world;
        this.clusterId = ClusterId.next(world.ids);
        this.listeningSince = world.now();
        send(new FoundCluster(clusterId, settings));
    }

    Reply send(Command command) {
        return send(command, Origin.of(Actor.HOLDFAST));
    }

    Reply send(Command command, Origin origin) {
        return storeOf(command).send(command, origin, world, log);
    }

    /** One transaction, whose last command has to start or advance an operation. No two of them change one aggregate. */
    Reply atomically(List<Command> commands, Origin origin) {
        List<Reply> replies = commands.size() == 1
                ? List.of()
                : commands.stream()
                        .map(command -> storeOf(command).rehearse(command, origin, world))
                        .toList();
        Optional<Reply> refusal =
                replies.stream().filter(Reply.Refused.class::isInstance).findFirst();
        Reply reply = refusal.orElse(new Reply.Noted());
        if (replies.isEmpty() || (refusal.isEmpty() && replies.get(replies.size() - 1) instanceof Reply.Accepted)) {
            for (Command command : commands) {
                reply = send(command, origin);
            }
        }
        return reply;
    }

    /** What the API does with a request: its rules read the views, which may lag, and the aggregates get what comes of that. */
    Reply request(Origin origin, Supplier<Intent> rules) {
        Reply reply;
        try {
            Intent intent = rules.get();
            world.note(origin.actor() + ":", intent);
            reply = intent instanceof Intent.Send send
                    ? atomically(send.commands(), origin)
                    : new Reply.Accepted(((Intent.Repeat) intent).operation());
        } catch (RefusedException e) {
            reply = new Reply.Refused(e.refusal());
        }
        if (reply instanceof Reply.Refused refused) {
            world.note(origin.actor() + " is refused:", refused.refusal().detail());
        }
        return reply;
    }

    ClusterState state() {
        return cluster.states().iterator().next().state();
    }

    ClusterSnapshot snapshot() {
        return ClusterSnapshots.of(
                views,
                new ClusterSnapshots.Live(
                        world.now(),
                        hasListenedLongEnough() ? listeningSince : null,
                        node -> Optional.ofNullable(reports.get(node)),
                        (node, disk) -> Optional.empty(),
                        volume -> Optional.empty()),
                (state, members) -> true);
    }

    private Store<?, ?> storeOf(Command command) {
        return stores.stream().filter(store -> store.takes(command)).findFirst().orElseThrow();
    }

    /** What is in memory is lost. Everything else is in transactions, which a crash leaves whole or undone. */
    void restart() {
        up = true;
        listeningSince = world.now();
        sighted.clear();
        reports.clear();
    }

    boolean hasCaughtUp() {
        return sagaCursor == log.size() && viewCursor == log.size() && orderCursor == log.size();
    }

    void advanceSagas(int events) {
        for (int i = 0; i < events && sagaCursor < log.size(); i++) {
            react(log.get(sagaCursor++));
        }
    }

    void advanceViews(int events) {
        for (int i = 0; i < events && viewCursor < log.size(); i++) {
            views.apply(log.get(viewCursor++));
        }
    }

    void advanceOrders(int events) {
        for (int i = 0; i < events && orderCursor < log.size(); i++) {
            Logged logged = log.get(orderCursor++);
            if (logged.event() instanceof OrderEvent event) {
                views.orders.compute(event.orderId(), (id, open) -> OpenOrderView.fold(logged));
            }
        }
    }

    List<AgentProtocol.Delivery> ordersFor(NodeId node) {
        return views.openOrders(List.of(node)).stream()
                .map(open -> new AgentProtocol.Delivery(
                        open.id(),
                        clusterId,
                        node,
                        new AgentProtocol.LogMark(open.position(), open.eventId()),
                        open.order()))
                .toList();
    }

    /** With {@code again}, the server dies before it has noted that they fired, so they fire once more. */
    void fireDeadlines(boolean again) {
        if (!hasListenedLongEnough()) {
            return;
        }
        List<Due> due = deadlines.stream()
                .filter(deadline -> !deadline.at().isAfter(world.now()))
                .toList();
        if (!again) {
            deadlines.removeAll(due);
        }
        due.forEach(deadline -> send(deadline.giveUp(), deadline.origin()));
    }

    void heard(ModelNode node) {
        NodeId id = node.ref.id();
        if (!node.host.version.equals(described.put(id, node.host.version))) {
            send(new DescribeNode(
                    id, node.ref.name(), node.host.version.value(), node.zone, List.of(), List.of(node.disk)));
        }
        heardAt.put(id, world.now());
        send(new SetReachable(id, true));
    }

    void markSilentNodes() {
        heardAt.forEach((node, at) -> {
            if (hasListenedLongEnough() && at.plus(SILENCE).isBefore(world.now())) {
                send(new SetReachable(node, false));
            }
        });
    }

    /** The commands are returned rather than sent, so that they can arrive late. */
    List<VolumeCommand> plan() {
        ChorePlanner planner = new ChorePlanner(
                world.now(),
                views.cluster().map(cluster -> cluster.state().schedules()).orElse(List.of()),
                ClusterViews.reachable(views.nodes()));
        Stream<VolumeCommand> chores = views.volumes().stream()
                .flatMap(volume -> planner.plan(volume).stream())
                .map(ChorePlanner.Chore::command);
        return Stream.concat(RepairPlanner.plan(views.clusterView(world.now()), world.ids).commands().stream(), chores)
                .toList();
    }

    List<VolumeCommand> reconcile(NodeRef node, Inventory inventory) {
        List<Difference> now = InventoryComparison.between(node.id(), inventory, views.volumes.values());
        List<Difference> before = Objects.requireNonNullElse(sighted.put(node.id(), now), List.of());
        return now.stream()
                .filter(before::contains)
                .<VolumeCommand>map(difference -> new Reconcile(node, difference))
                .toList();
    }

    private boolean hasListenedLongEnough() {
        return listeningSince.plus(SILENCE).isBefore(world.now());
    }

    private void react(Logged logged) {
        Event event = logged.event();
        Origin origin = logged.recorded().origin().following(logged.recorded().id());
        Sagas.relay(event, logged.aggregateId()).ifPresent(command -> send(command, origin));
        SagaState run = runs.get(origin.operationId());
        if (event instanceof OperationStarted started && Sagas.of(started.kind()) instanceof Saga.OfVolume) {
            runs.put(
                    started.operationId(),
                    new SagaState(started.kind(), new VolumeId(logged.aggregateId()), started.operationId()));
        } else if (event instanceof OperationEnded ended) {
            runs.remove(ended.operationId());
            world.count(TypeNames.spell(ended.kind()) + " " + TypeNames.spell(ended.state()));
        } else if (run != null) {
            run.react(event, views.cluster.settings())
                    .carryOut(run.volumeId(), run.operationId(), new Reaction.Effects() {
                        @Override
                        public Reply send(Command command) {
                            return ModelServer.this.send(command, origin);
                        }

                        @Override
                        public void schedule(Duration after, GiveUp giveUp) {
                            deadlines.add(new Due(world.now().plus(after), giveUp, origin));
                        }
                    });
        }
    }
}
