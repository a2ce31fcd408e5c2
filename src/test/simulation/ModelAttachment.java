package simulation;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Epoch;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** An attachment's processes and its client. The frontend keeps an unacknowledged request and resends it to whichever engine there is. */
final class ModelAttachment {
    private record Write(int block, long value) {}

    final VolumeId volume;
    final AttachmentId id;
    final boolean hasFrontend;
    boolean frontendAlive = true;
    ModelEngine engine;
    Epoch lastEpoch;
    List<Endpoint> lastChildren = List.of();

    private final Ledger ledger;
    private final Set<ReplicaId> errors = new LinkedHashSet<>();
    private final Map<Integer, Long> acknowledged = new TreeMap<>();
    private Write pending;

    ModelAttachment(Ledger ledger, VolumeId volume, AttachmentId id, boolean hasFrontend) {
        this.ledger = ledger;
        this.volume = volume;
        this.id = id;
        this.hasFrontend = hasFrontend;
    }

    void replaceEngine(ModelEngine next) {
        if (engine != null) {
            errors.addAll(engine.errors);
        }
        engine = next;
    }

    /** What the client does next. It has the URI only once the attach has succeeded. */
    void work(World world) {
        if (engine == null || !frontendAlive || !ledger.isAnnounced(id)) {
            return;
        }
        if (pending == null && world.chance(0.3)) {
            flush();
        } else if (pending == null && world.chance(0.3)) {
            read(world.random.nextInt(ModelReplica.BLOCKS));
        } else {
            if (pending == null) {
                int block = world.random.nextInt(ModelReplica.BLOCKS);
                pending = new Write(block, ledger.issue(volume, block));
            }
            resend();
        }
    }

    /** Whether everything written is now acknowledged and flushed. */
    boolean drain() {
        return engine != null && frontendAlive && resend() && flush();
    }

    /** Empty while I/O is held. */
    Optional<Outcome> switchTo(Order.SwitchLayers order) {
        if (!engine.switched.contains(order.operationId())) {
            List<Fault> gone = order.replicas().stream()
                    .filter(export -> engine.reach(export).isEmpty())
                    .map(export -> new Fault(export.replicaId(), Fault.Cause.UNREACHABLE, "no answer"))
                    .toList();
            if (!gone.isEmpty()) {
                return Optional.of(new Outcome.Failed(FailureCode.ERROR, "cannot reach a layer", gone));
            } else if (!frontendAlive || !resend() || !engine.toAll(ModelReplica::flush)) {
                return Optional.empty();
            }
            Violation.unless(
                    order.replicas().size() == engine.children.size(),
                    "P1",
                    () -> order + " is not for the members " + engine.children);
            engine.children.replaceAll(child -> order.replicas().stream()
                    .filter(export -> export.replicaId().equals(child.replicaId()))
                    .findFirst()
                    .orElseThrow());
            engine.switched.add(order.operationId());
        }
        List<Fault> faults = damage().stream()
                .filter(fault -> engine.children.stream()
                        .anyMatch(child -> child.replicaId().equals(fault.replicaId())))
                .toList();
        return Optional.of(
                faults.isEmpty()
                        ? new Outcome.Done()
                        : new Outcome.Failed(FailureCode.ERROR, "a write failed", faults));
    }

    void drainIfAnnounced() {
        if (ledger.isAnnounced(id)) {
            drain();
        }
    }

    List<Fault> damage() {
        return Stream.concat(errors.stream(), engine == null ? Stream.empty() : engine.errors.stream())
                .distinct()
                .map(replica -> new Fault(replica, Fault.Cause.IO_ERROR, "I/O error"))
                .toList();
    }

    Optional<Finding> finding() {
        if (hasFrontend && !frontendAlive) {
            return Optional.of(new Finding.FrontendLost(volume, id, lastEpoch));
        }
        if (engine == null) {
            return Optional.of(new Finding.EngineLost(volume, id, lastEpoch));
        }
        List<Fault> faults =
                Stream.concat(damage().stream(), engine.unreachable().stream()).toList();
        return faults.isEmpty()
                ? Optional.empty()
                : Optional.of(new Finding.ReplicasFailed(volume, id, lastEpoch, faults));
    }

    private boolean resend() {
        Write write = pending;
        engine.written |= write != null;
        if (write != null
                && engine.toAll(replica -> {
                    ledger.landed(id, replica.stamp);
                    replica.cached[write.block()] = write.value();
                })) {
            ledger.acknowledged(volume, id);
            acknowledged.put(write.block(), write.value());
            pending = null;
        }
        return pending == null;
    }

    private boolean flush() {
        boolean done = engine.toAll(ModelReplica::flush);
        if (done) {
            ledger.flushed(volume, id, acknowledged);
        }
        return done;
    }

    private void read(int block) {
        Long wrote = acknowledged.get(block);
        engine.reach(engine.children.get(0))
                .ifPresent(first -> Violation.unless(
                        wrote == null || first.cached[block] == wrote,
                        "P1",
                        () -> id + " wrote " + wrote + " to block " + block + " and read back " + first.cached[block]));
    }
}
