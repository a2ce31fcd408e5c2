package simulation;

import dev.holdfast.agent.fence.EngineOrders;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.snapshot.SizedSnapshot;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Version;
import dev.holdfast.engine.flow.BufferBudget;
import dev.holdfast.engine.replication.Connection;
import dev.holdfast.engine.replication.EpochStart;
import dev.holdfast.engine.replication.Health;
import dev.holdfast.engine.replication.Job;
import dev.holdfast.engine.replication.Replicator;
import dev.holdfast.engine.state.Geometry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One attachment's part of an engine process: the production {@link Replicator}, on modelled connections. */
final class ModelEngine {
    private static final Size SIZE = new Size((long) ModelReplica.BLOCKS * Long.BYTES);

    /** So the stored map cannot tell the first two blocks apart. */
    private static final Geometry GEOMETRY = new Geometry(Long.BYTES, 2 * Long.BYTES);

    final Version version;
    final Replicator replicator;
    Epoch epoch;

    private final World world;
    private final Network network;
    private final ModelAttachment client;
    private final List<ModelConnection> connections = new ArrayList<>();

    ModelEngine(World world, Network network, ModelAttachment client) {
        this.world = world;
        this.network = network;
        this.client = client;
        this.version = client.host.host.version;
        this.replicator = new Replicator(new BufferBudget(Size.mebibytes(8)), GEOMETRY, world::now, () -> {});
    }

    List<Fault> start(Order.StartEngine order, EpochStart start) {
        epoch = order.epoch();
        return replicator.startEpoch(SIZE, connect(order.replicas()), start);
    }

    /** Empty while the job runs. */
    Optional<Outcome> advance(Order.OnEngine order) {
        Outcome sum = new Outcome.Done();
        for (EngineOrders.Work work : EngineOrders.workOf(order)) {
            Optional<Outcome> outcome = advance(work);
            if (outcome.isEmpty() || outcome.get() instanceof Outcome.Failed) {
                return outcome;
            }
            sum = EngineOrders.sum(sum, outcome.get());
        }
        return Optional.of(sum);
    }

    private Optional<Outcome> advance(EngineOrders.Work work) {
        SizedSnapshot snapshot = work.id().snapshot();
        Job.Id id = new Job.Id(
                work.id().operationId(),
                work.id().kind(),
                snapshot == null ? null : new SizedSnapshot(snapshot.snapshotId(), SIZE),
                work.id().round());
        if (replicator.jobs().find(id).isEmpty()) {
            deliver(Integer.MAX_VALUE);
            List<Fault> gone = network.unreachable(client.host, work.replicas(), epoch);
            if (!gone.isEmpty()) {
                return Optional.of(new Outcome.Failed(FailureCode.ERROR, "cannot reach a replica", gone));
            }
            replicator.jobs().begin(id, connect(work.replicas()), work.terms());
        }
        deliver(world.chance(0.7) ? Integer.MAX_VALUE : world.random.nextInt(6));
        return replicator.jobs().find(id).flatMap(Job::outcome);
    }

    /** Lets up to that many requests land, or connections be found dead. */
    void deliver(int most) {
        int quiet = 0;
        for (int left = most, index = world.random.nextInt(8); left > 0 && quiet < connections.size(); index++) {
            if (connections.get(index % connections.size()).deliverOne()) {
                left--;
                quiet = 0;
            } else {
                quiet++;
            }
        }
        connections.removeIf(ModelConnection::isClosed);
    }

    /** Lets some seconds pass, if there is anything that a deadline could be about, and now and then for a sweep. */
    Health look() {
        deliver(Integer.MAX_VALUE);
        if (connections.stream().anyMatch(ModelConnection::isSilent)
                || !replicator.health().isSound()
                || world.chance(0.03)) {
            for (int seconds = world.random.nextInt(10); seconds >= 0; seconds--) {
                replicator.tick(Duration.ofSeconds(1));
                deliver(Integer.MAX_VALUE);
            }
        }
        return replicator.health();
    }

    private List<Connection> connect(List<Endpoint> endpoints) {
        List<ModelConnection> opened = endpoints.stream()
                .map(endpoint -> new ModelConnection(world, network, client, endpoint, epoch))
                .toList();
        connections.addAll(opened);
        return List.copyOf(opened);
    }
}
