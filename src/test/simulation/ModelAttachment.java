package simulation;

import dev.holdfast.agent.fence.EngineFindings;
import dev.holdfast.agent.fence.EngineOrders;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Drops;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.engine.replication.Health;
import dev.holdfast.engine.replication.Request;
import dev.holdfast.engine.replication.Result;
import dev.holdfast.engine.state.StateRecord;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** An attachment's client and frontend. The frontend keeps the unacknowledged writes, and sends them again to each new engine. */
final class ModelAttachment {
    private static final int MOST_IN_FLIGHT = 3;

    private record Write(int block, long value) {}

    final VolumeId volume;
    final AttachmentId id;
    final ModelNode host;
    final boolean hasFrontend;
    boolean frontendAlive = true;
    ModelEngine engine;

    private final World world;
    private final Network network;
    private final Ledger ledger;
    private final List<Write> pending = new ArrayList<>();
    private final Set<Write> sent = new HashSet<>();

    /** By block, the writes of which it has to hold one: that is more than one where they were in flight together. */
    private final Map<Integer, NavigableSet<Long>> readable = new TreeMap<>();

    private final Map<Write, Long> overlapped = new HashMap<>();
    private final Map<ReplicaId, Fault> damage = new LinkedHashMap<>();
    private final List<ReplicaId> members = new ArrayList<>();
    private Epoch epoch;
    private Drops drops;
    private Instant heldSince;
    private int flushes;

    ModelAttachment(World world, Network network, Ledger ledger, ModelNode host, Order.StartEngine first) {
        this.world = world;
        this.network = network;
        this.ledger = ledger;
        this.host = host;
        this.volume = first.volumeId();
        this.id = first.attachmentId();
        this.hasFrontend = first.frontend();
    }

    void start(Order.StartEngine order) {
        if (engine != null && !engine.version.equals(host.host.version)) {
            note(engine.replicator.health().damage());
            loseEngine();
        }
        boolean resending = engine == null && epoch != null && hasFrontend;
        if (engine == null) {
            engine = new ModelEngine(world, network, this);
        }
        damage.keySet().retainAll(members);
        note(engine.start(order, EngineOrders.startOf(order, epoch, resending)));
        drops = null;
        epoch = order.epoch();
        heldSince = null;
        members.clear();
        order.replicas().forEach(replica -> members.add(replica.replicaId()));
    }

    /** Empty if the engine has ended without saying. */
    Optional<Drops> revokePermit() {
        if (drops == null && engine != null) {
            drops = new Drops(epoch, engine.replicator.revokePermit());
        }
        return Optional.ofNullable(drops);
    }

    void loseEngine() {
        engine = null;
        sent.clear();
        flushes = 0;
    }

    /** What the client does next. It has the URI only once the attach has succeeded. */
    void work() {
        if (engine == null) {
            return;
        }
        if (frontendAlive && ledger.isAnnounced(id)) {
            int block = world.random.nextInt(ModelReplica.BLOCKS);
            if (world.chance(0.3)) {
                flush();
            } else if (world.chance(0.3)) {
                read(block);
            } else if (pending.size() < MOST_IN_FLIGHT) {
                write(new Write(block, ledger.issue(volume, block)));
            }
            resend();
        }
        engine.deliver(world.chance(0.6) ? Integer.MAX_VALUE : world.random.nextInt(4));
        if (world.chance(0.05)) {
            engine.replicator.tick(Duration.ofSeconds(1));
        } else if (world.chance(0.1)) {
            engine.look();
        } else {
            confirmResend();
        }
    }

    private void confirmResend() {
        if (engine != null && engine.replicator.awaitsResend() && world.chance(0.2) && drainWrites()) {
            engine.replicator.resent();
            engine.replicator.tick(Duration.ofSeconds(1));
        }
    }

    /** Whether everything written is now acknowledged and flushed. */
    boolean drain() {
        if (!drainWrites()) {
            return false;
        }
        flush();
        engine.deliver(Integer.MAX_VALUE);
        if (flushes > 0) {
            return false;
        }
        rest();
        return true;
    }

    /** The agent waits only a moment for it. */
    void rest() {
        if (engine != null) {
            engine.replicator.rest(() -> {});
            engine.deliver(world.chance(0.5) ? Integer.MAX_VALUE : world.random.nextInt(12));
        }
    }

    void drainIfAnnounced() {
        if (ledger.isAnnounced(id)) {
            drain();
        }
    }

    /** Empty while the job runs, or I/O is held. */
    Optional<Outcome> advance(Order.OnEngine order) {
        if (order instanceof Order.SwitchLayers && !drainWrites()) {
            return Optional.empty();
        }
        if (order instanceof Order.CatchUpReplica catchUp) {
            damage.remove(catchUp.target().replicaId());
        }
        Optional<Outcome> outcome = engine.advance(order);
        if (outcome.equals(Optional.of(new Outcome.Done())) && order instanceof Order.Joining join) {
            members.add(join.target().replicaId());
        }
        return outcome;
    }

    List<Fault> damage() {
        if (engine != null) {
            note(engine.replicator.health().damage());
        }
        return List.copyOf(damage.values());
    }

    boolean hasBeenHeld() {
        heldSince = heldSince == null ? world.now() : heldSince;
        return !hasFrontend || !world.now().isBefore(heldSince.plus(network.holdIo));
    }

    List<Finding> findings(boolean recordedAsHeld) {
        if (hasFrontend && !frontendAlive) {
            return List.of(new Finding.FrontendLost(volume, id, epoch));
        }
        confirmResend();
        Health health = engine == null ? null : engine.look();
        EngineFindings about = new EngineFindings(volume, id, epoch, List.copyOf(members), damage());
        if (health == null) {
            return about.ofDeadEngine(hasFrontend && hasBeenHeld());
        } else if (health.isSound()) {
            heldSince = null;
        }
        List<Finding> findings = new ArrayList<>(about.ofRunningEngine(health, !health.isSound() && hasBeenHeld()));
        about.ofHold(health, true, recordedAsHeld).ifPresent(findings::add);
        return findings;
    }

    void stored(StateRecord record) {
        record.drops().forEach(drop -> ledger.dropped(record.version().epoch(), drop.replicaId()));
    }

    void landed(ModelReplica replica, int first, long[] before, long[] after) {
        List<long[]> ofMembers = engine.replicator.health().members().stream()
                .flatMap(member -> network.nodes.stream().flatMap(node -> Stream.ofNullable(node.replicas.get(member))))
                .map(member -> member.equals(replica)
                        ? before
                        : Arrays.copyOfRange(member.cached, first, first + after.length))
                .toList();
        ledger.overwritten(replica.stamp, before, after, ofMembers);
        if (ledger.isAnnounced(id)) {
            ledger.landed(id, replica.stamp);
        }
    }

    void landedInSnapshot(ModelReplica replica, long[] before, long[] after) {
        ledger.overwrittenInSnapshot(replica.stamp, before, after);
    }

    private void note(List<Fault> faults) {
        faults.forEach(fault -> damage.putIfAbsent(fault.replicaId(), fault));
    }

    private boolean drainWrites() {
        if (engine == null || !frontendAlive) {
            return false;
        }
        resend();
        engine.deliver(Integer.MAX_VALUE);
        return pending.isEmpty();
    }

    private void write(Write write) {
        overlapped.put(
                write,
                pending.stream()
                        .filter(other -> other.block() == write.block())
                        .mapToLong(Write::value)
                        .min()
                        .orElse(write.value()));
        pending.add(write);
        readable.computeIfPresent(write.block(), (block, values) -> {
            values.add(write.value());
            return values;
        });
    }

    private void resend() {
        List<Write> unsent = new ArrayList<>(pending);
        unsent.removeAll(sent);
        Collections.shuffle(unsent, world.random);
        for (Write write : unsent) {
            sent.add(write);
            engine.replicator.submit(
                    Request.write((long) write.block() * Long.BYTES, Unpooled.copyLong(write.value())),
                    (result, data) -> acknowledged(write, result));
        }
    }

    private void acknowledged(Write write, Result result) {
        Violation.unless(result == Result.OK, "P1", () -> id + " had a write fail with " + result);
        sent.remove(write);
        if (frontendAlive) {
            ledger.acknowledged(volume, id, write.value());
            NavigableSet<Long> values = readable.computeIfAbsent(write.block(), block -> new TreeSet<>());
            pending.stream()
                    .filter(other -> other.block() == write.block())
                    .forEach(other -> values.add(other.value()));
            values.headSet(overlapped.remove(write)).clear();
            pending.remove(write);
        }
    }

    private void flush() {
        if (flushes < MOST_IN_FLIGHT) {
            Map<Integer, Long> oldest = new TreeMap<>();
            readable.forEach((block, values) -> oldest.put(block, values.first()));
            flushes++;
            engine.replicator.submit(Request.FLUSH, (result, data) -> {
                flushes--;
                if (result == Result.OK && frontendAlive) {
                    ledger.flushed(volume, id, oldest);
                }
            });
        }
    }

    private void read(int block) {
        long oldest = readable.containsKey(block) ? readable.get(block).first() : 0;
        engine.replicator.submit(
                Request.of(Request.Command.READ, (long) block * Long.BYTES, Long.BYTES), (result, data) -> {
                    long value = result == Result.OK ? data.getLong(data.readerIndex()) : oldest;
                    Violation.unless(
                            value >= oldest || value == Ledger.ROT,
                            "P1",
                            () -> id + " wrote " + oldest + " to block " + block + " and read back " + value);
                });
    }
}
