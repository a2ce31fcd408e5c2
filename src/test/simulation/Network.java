package simulation;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.aggregates.volume.state.Attachment;
import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.commands.ClusterCommand.ReportNodeResult;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.TargetCommand;
import dev.holdfast.commands.VolumeCommand.ReportFinding;
import dev.holdfast.commands.VolumeCommand.ReportResult;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.sagas.Sagas;
import dev.holdfast.sagas.backup.BackupPlanner;
import dev.holdfast.sagas.cluster.Moves;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The nodes, and the messages under way. A message waits until the scheduler picks it, and may be lost or kept to arrive again. */
final class Network {
    private sealed interface Message {}

    private record ToNode(ModelNode node, AgentProtocol.Delivery delivery) implements Message {}

    private record ToServer(Command command) implements Message {}

    private record Proposal(Moves.Move move) implements Message {}

    final List<ModelNode> nodes = new ArrayList<>();
    final List<ModelTarget> targets = List.of(new ModelTarget("near"), new ModelTarget("far"));
    final ModelServer server;

    /** Whether anybody changes the members or the releases. */
    boolean operated;

    /** The chance that an order about a ring or a release fails. */
    double hostTrouble;

    /** The chance that a replica fails a read. */
    double readErrors;

    /** The chance that a snapshot rots between its check and its upload. */
    double rotUnderUploads;

    /** Whether the nodes keep no state records before their first upgrade. */
    boolean startsWithoutRecords;

    Duration holdIo = Duration.ZERO;

    private final World world;

    private final List<Message> underWay = new ArrayList<>();

    /** Copies that turn up long after everyone has moved on. */
    private final List<Message> delayed = new ArrayList<>();

    Network(World world, ModelServer server) {
        this.world = world;
        this.server = server;
    }

    ModelNode node(NodeId id) {
        return nodes.stream()
                .filter(node -> node.ref.id().equals(id))
                .findFirst()
                .orElseThrow();
    }

    ModelTarget target(TargetName name) {
        return targets.stream()
                .filter(target -> target.name.equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** The replica that an engine on {@code from} gets when it asks the endpoint for this epoch's export. */
    Optional<ModelReplica> export(ModelNode from, Endpoint endpoint, Epoch epoch) {
        return server(from, endpoint)
                .map(node -> node.replicas.get(endpoint.replicaId()))
                .filter(replica -> epoch.equals(replica.exportEpoch)
                        && (replica.exports.contains(endpoint.export())
                                || replica.isReport(endpoint)
                                || replica.snapshotExports.containsKey(endpoint.export())));
    }

    boolean reaches(ModelNode from, Endpoint endpoint) {
        return server(from, endpoint).isPresent();
    }

    List<Fault> unreachable(ModelNode from, List<Endpoint> endpoints, Epoch epoch) {
        return endpoints.stream()
                .filter(endpoint -> export(from, endpoint, epoch).isEmpty())
                .map(endpoint -> new Fault(endpoint.replicaId(), Fault.Cause.UNREACHABLE, "no answer"))
                .toList();
    }

    Optional<ModelReplica> share(ModelNode from, Endpoint endpoint) {
        return server(from, endpoint)
                .map(node -> node.replicas.get(endpoint.replicaId()))
                .filter(replica -> replica.shares.containsKey(endpoint.export()));
    }

    private Optional<ModelNode> server(ModelNode from, Endpoint endpoint) {
        for (ModelNode node : nodes) {
            if (node.ref.name().value().equals(endpoint.host())
                    && node.powered
                    && (node.equals(from) || !(node.cutFromNodes || from.cutFromNodes))) {
                return Optional.of(node);
            }
        }
        return Optional.empty();
    }

    boolean isLost(NodeRef node) {
        return node(node.id()).lost;
    }

    boolean isEmpty() {
        return underWay.isEmpty() && delayed.isEmpty();
    }

    void post(Command command) {
        add(new ToServer(command));
    }

    /** One round of what an agent does: heartbeat, poll, and report what it finds. */
    void call(ModelNode node) {
        node.workers.work();
        if (!node.canCall() || !server.up) {
            return;
        }
        if (server.state().removed().contains(node.ref.id())) {
            world.note(node.ref, "learns that it was removed");
            node.losePower();
            node.lost = true;
            return;
        }
        server.heard(node);
        if (operated) {
            takeNodeOrders(node);
        }
        server.ordersFor(node.ref.id()).forEach(delivery -> add(new ToNode(node, delivery)));
        for (ModelAttachment attachment : node.attachments.values()) {
            attachment
                    .findings(server.volumes
                            .state(attachment.volume)
                            .attachment()
                            .filter(Attachment::held)
                            .isPresent())
                    .forEach(finding -> post(new ReportFinding(node.ref.id(), finding)));
        }
    }

    /** What the cluster's sagas propose now, to arrive whenever it does. */
    void runClusterSagas() {
        if (operated) {
            Sagas.watch(server.snapshot()).moves().forEach(move -> add(new Proposal(move)));
        }
    }

    void planBackups() {
        List<TargetView> known = server.views.targets();
        if (!known.isEmpty()) {
            BackupPlanner.plan(
                            world.now(),
                            known,
                            server.views.nodes(),
                            server.views.volumesUsingTargets(),
                            view -> target(view.name()).list())
                    .moves()
                    .forEach(move -> add(new Proposal(move)));
        }
    }

    /** The agent acts only on what the server lists at that moment, so it is the answers that are late or lost. */
    private void takeNodeOrders(ModelNode node) {
        for (ClusterState.OpenOrder open : server.state().orders()) {
            if (open.issued().node().equals(node.ref)) {
                node.host
                        .carryOut(open.issued().orderId(), open.issued().order(), world.chance(hostTrouble))
                        .ifPresent(outcome -> post(new ReportNodeResult(
                                node.ref.id(), open.issued().orderId(), outcome)));
            }
        }
        server.reports.put(node.ref.id(), node.host.report(nodes));
    }

    void reportInventory(ModelNode node) {
        if (node.canCall() && server.up && !server.state().removed().contains(node.ref.id())) {
            server.reconcile(node.ref, node.inventory()).forEach(this::post);
        }
    }

    /** With {@code trouble} as the chance of each, the message is lost, doubled, held back, or meets a crash. */
    void deliverOne(double trouble) {
        if (underWay.isEmpty()) {
            return;
        }
        Message message = underWay.remove(world.random.nextInt(underWay.size()));
        if (world.chance(trouble)) {
            world.count("messages doubled");
            delayed.add(message);
        }
        if (world.chance(trouble)) {
            world.count("messages lost");
        } else if (world.chance(trouble)) {
            world.count("messages held back");
            delayed.add(message);
        } else {
            arrive(message, world.chance(trouble / 10));
        }
    }

    void deliverDelayed() {
        if (!delayed.isEmpty()) {
            arrive(delayed.remove(world.random.nextInt(delayed.size())), false);
        }
    }

    /** As when a node has taken over another's address. */
    void misdeliver() {
        world.pick(underWay.stream()
                        .filter(ToNode.class::isInstance)
                        .map(ToNode.class::cast)
                        .toList())
                .ifPresent(message -> arrive(new ToNode(world.pick(nodes).orElseThrow(), message.delivery()), false));
    }

    private void add(Message message) {
        if (!underWay.contains(message)) {
            underWay.add(message);
        }
    }

    private void arrive(Message message, boolean crash) {
        if (message instanceof ToServer toServer && server.up) {
            server.send(toServer.command());
        } else if (message instanceof Proposal proposal && server.up) {
            server.atomically(proposal.move().commands(), proposal.move().origin());
        } else if (message instanceof ToNode toNode && toNode.node().powered && toNode.node().agentUp) {
            AgentProtocol.Delivery delivery = toNode.delivery();
            Order order = delivery.order();
            if (order instanceof Order.OfTarget job) {
                toNode.node().workers.carryOut(delivery.id(), job).ifPresent(outcome -> {
                    world.note(toNode.node().ref, "does", job, outcome);
                    post(new TargetCommand.ReportJob(job.target(), delivery.nodeId(), delivery.id(), outcome));
                });
                return;
            }
            boolean unflushed = toNode.node().isUnflushed(order);
            toNode.node()
                    .deliver(delivery, crash)
                    .filter(outcome -> toNode.node().canCall())
                    .ifPresent(outcome -> post(new ReportResult(
                            order.volumeId(),
                            toNode.node().ref.id(),
                            delivery.id(),
                            order.epoch(),
                            outcome,
                            toNode.node().report(order, unflushed && !(outcome instanceof Outcome.Failed)))));
        }
    }
}
