package simulation;

import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Version;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** An engine: a quorum that needs every child, and perhaps a mirror. Like QEMU's, it knows a child only by address and export name. */
final class ModelEngine {
    final Epoch epoch;
    final Version version;
    final List<Endpoint> children;
    final Set<ReplicaId> errors = new LinkedHashSet<>();
    final Set<OperationId> switched = new HashSet<>();
    Endpoint mirror;
    boolean mirrorFailed;
    boolean written;

    private final Network network;
    private final ModelNode host;

    ModelEngine(Network network, ModelNode host, Epoch epoch, List<Endpoint> children) {
        this.network = network;
        this.host = host;
        this.epoch = epoch;
        this.version = host.host.version;
        this.children = new ArrayList<>(children);
    }

    Optional<ModelReplica> reach(Endpoint endpoint) {
        return network.export(host, endpoint, epoch);
    }

    /** Applies the request wherever it gets through, and says whether it got through everywhere. */
    boolean toAll(Consumer<ModelReplica> request) {
        boolean everywhere = true;
        for (Endpoint child : children) {
            ModelReplica replica = reach(child).orElse(null);
            if (replica != null && replica.broken) {
                errors.add(child.replicaId());
            }
            if (replica == null || replica.broken) {
                everywhere = false;
            } else {
                request.accept(replica);
                replica.wroteThrough(child);
            }
        }
        if (mirror != null && !mirrorFailed) {
            reach(mirror).filter(target -> !target.broken).ifPresentOrElse(request, () -> mirrorFailed = true);
        }
        return everywhere;
    }

    /** Copies the first child to the target. Empty while the source is out of reach, as the copy then holds. */
    Optional<Boolean> copyTo(Endpoint endpoint) {
        ModelReplica target = reach(endpoint).filter(replica -> !replica.broken).orElse(null);
        if (target == null) {
            return Optional.of(false);
        }
        return reach(children.get(0)).map(source -> {
            target.cached = source.cached.clone();
            target.flush();
            return true;
        });
    }

    /** By ID, as a snapshot moves a member to another export. */
    boolean hasMember(Endpoint endpoint) {
        return children.stream().anyMatch(child -> child.replicaId().equals(endpoint.replicaId()));
    }

    /** Without {@code join}, it only checks. */
    Outcome rejoin(Endpoint endpoint, boolean join) {
        if (hasMember(endpoint)) {
            return new Outcome.Done();
        }
        if (written) {
            return Outcome.Failed.because(FailureCode.WRITTEN, "written");
        }
        ModelReplica target =
                reach(endpoint).filter(replica -> !(join && replica.broken)).orElse(null);
        if (target != null && join) {
            target.flush();
            children.add(endpoint);
        }
        return target == null ? Outcome.Failed.because(FailureCode.ERROR, "out of reach") : new Outcome.Done();
    }

    List<Fault> unreachable() {
        return Stream.concat(children.stream(), Stream.ofNullable(mirror))
                .filter(endpoint -> reach(endpoint).isEmpty())
                .map(endpoint -> new Fault(endpoint.replicaId(), Fault.Cause.UNREACHABLE, "no answer"))
                .toList();
    }
}
