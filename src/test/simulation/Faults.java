package simulation;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.engine.state.StateRecord;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** Breaks things, and mends them. */
final class Faults {
    private static final int KINDS = 14;

    /** Replicas whose files a fault removed, so that their absence is not held against Holdfast. */
    final Set<ReplicaId> destroyed = new HashSet<>();

    private final World world;
    private final ModelServer server;
    private final Network network;
    private final Ledger ledger;
    private final boolean mayRot;
    /** Half of a seed's faults are of one kind, which gets it deeper into what follows from that kind. */
    private final int favourite;

    /** The ledger cannot follow rot into a snapshot, nor through the mending of a failed read, so some seeds have none. */
    Faults(World world, ModelServer server, Network network, Ledger ledger, boolean mayRot) {
        this.ledger = ledger;
        this.mayRot = mayRot;
        this.world = world;
        this.server = server;
        this.network = network;
        this.favourite = world.random.nextInt(KINDS);
    }

    void inject() {
        ModelNode node = world.pick(network.nodes).orElseThrow();
        Optional<ModelAttachment> attachment = world.pick(node.attachments.values());
        Optional<ModelReplica> replica = world.pick(node.replicas.values());
        if (mayLoseNode() && world.chance(0.02)) {
            fault("node is lost for good", node.ref, () -> {
                node.losePower();
                node.lost = true;
            });
            return;
        }
        switch (world.chance(0.5) ? favourite : world.random.nextInt(KINDS)) {
            case 0 -> fault("server crashes", "", () -> server.up = false);
            case 1 -> fault("agent crashes", node.ref, node::loseAgent);
            case 2 -> fault("node loses power", node.ref, node::losePower);
            case 3 -> fault("node is cut from the server", node.ref, () -> node.cutFromServer = true);
            case 4 ->
                fault("node is cut off", node.ref, () -> {
                    node.cutFromServer = world.chance(0.7);
                    node.cutFromNodes = true;
                });
            case 5 -> fault("replica server crashes", node.ref, node::loseReplicaServer);
            case 6 ->
                fault(
                        "engine crashes",
                        node.ref,
                        () -> node.attachments.values().forEach(ModelAttachment::loseEngine));
            case 7 ->
                attachment
                        .filter(each -> each.hasFrontend)
                        .ifPresent(each -> fault("frontend crashes", each.id, () -> each.frontendAlive = false));
            case 8 -> replica.ifPresent(each -> fault("disk fails", each.stamp.replicaId(), () -> each.broken = true));
            case 9 ->
                replica.ifPresent(each -> fault("replica file is lost", each.stamp.replicaId(), () -> {
                    node.replicas.remove(each.stamp.replicaId());
                    destroyed.add(each.stamp.replicaId());
                    if (world.chance(0.5)) {
                        each.loseServer(world);
                        node.unmounted.add(each);
                    }
                }));
            case 10 ->
                replica.filter(each -> each.record != null).ifPresent(each -> {
                    boolean whole = world.chance(0.3);
                    fault(whole ? "state record is lost" : "map is lost", each.stamp.replicaId(), () -> {
                        each.record = each.record.clone();
                        Arrays.fill(each.record, whole ? 0 : StateRecord.BYTES - 1, StateRecord.BYTES, (byte) 1);
                    });
                });
            case 11 ->
                replica.filter(each -> mayRot && network.readErrors == 0 && ledger.rots(each.stamp.volumeId()))
                        .ifPresent(each -> fault("block rots", each.stamp.replicaId(), () -> {
                            int block = world.random.nextInt(ModelReplica.BLOCKS);
                            each.cached[block] = Ledger.ROT;
                            each.durable[block] = Ledger.ROT;
                        }));
            case 12 ->
                replica.ifPresent(each -> world.pick(server.volumes
                                .state(each.stamp.volumeId())
                                .layout()
                                .in(SnapshotState.READY))
                        .map(snapshot -> each.frozen.get(snapshot.id()))
                        .filter(blocks -> network.readErrors == 0 && ledger.snapshotRots(each.stamp.volumeId()))
                        .ifPresent(blocks -> fault(
                                "snapshot rots",
                                each.stamp.replicaId(),
                                () -> blocks[world.random.nextInt(blocks.length)] = Ledger.ROT)));
            default -> fault("order goes to the wrong node", "", network::misdeliver);
        }
    }

    void mendSomething() {
        mendServer();
        mend(world.pick(network.nodes).orElseThrow());
    }

    void mendEverything() {
        mendServer();
        network.nodes.forEach(this::mend);
    }

    /** Enough have to remain to hold three replicas. */
    private boolean mayLoseNode() {
        return network.nodes.size() > 3 && network.nodes.stream().noneMatch(node -> node.lost);
    }

    private void mendServer() {
        if (!server.up) {
            world.note("server is back");
            server.restart();
        }
    }

    private void mend(ModelNode node) {
        if (node.lost) {
            return;
        }
        if (!node.canCall() || node.cutFromNodes) {
            world.note(node.ref, "is back");
        }
        if (!node.powered) {
            node.host.running = node.host.file;
        }
        node.powered = true;
        node.agentUp = true;
        node.cutFromServer = false;
        node.cutFromNodes = false;
        node.unmounted.forEach(replica -> node.replicas.putIfAbsent(replica.stamp.replicaId(), replica));
        node.unmounted.clear();
        node.replicas.values().forEach(replica -> replica.broken = false);
    }

    private void fault(String what, Object where, Runnable effect) {
        world.count("fault: " + what);
        world.note("FAULT", what, where);
        effect.run();
    }
}
