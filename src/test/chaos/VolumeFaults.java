package chaos;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.http.AttachRequest;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import system.harness.Cluster;
import system.harness.Node;

/** Requests that take a volume from under its writer. Each method returns whether it found a target. */
final class VolumeFaults {
    private static final int MOST_MOVES = 3;
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(40);

    /** A way to make a node silent while something else is done. It does nothing if another fault has the node. */
    interface Silencer {
        void silence(Attempt attempt, Node node, Runnable meanwhile);
    }

    private final Cluster cluster;
    private final Lookout lookout;
    private final Set<OperationId> aimedAt = ConcurrentHashMap.newKeySet();

    VolumeFaults(Cluster cluster, Lookout lookout) {
        this.cluster = cluster;
        this.lookout = lookout;
    }

    boolean detach(Attempt attempt) {
        return attempt.onOneOf(lookout.attached(), volume -> {
            attempt.inject(volume.name(), () -> requestDetach(volume));
            return true;
        });
    }

    /** It counts only if the rebuild had not ended first. Where none is running, the removal of a replica provokes one. */
    boolean detachDuringRebuild(Attempt attempt) {
        Optional<VolumeInfo> rebuilding = attempt.shuffled(lookout.attached()).stream()
                .filter(volume ->
                        volume.replicas().stream().anyMatch(replica -> replica.state() == ReplicaState.REBUILDING))
                .findFirst();
        if (rebuilding.isEmpty()) {
            provokeRebuild(attempt);
            return false;
        }
        VolumeInfo volume = rebuilding.get();
        Optional<OperationInfo> rebuild =
                cluster.volume(volume.name().value()).operations(OperationKind.REBUILD).stream()
                        .filter(operation -> operation.state() == OperationState.RUNNING && operation.reason() == null)
                        .findFirst();
        if (rebuild.isEmpty() || !aimedAt.add(rebuild.get().id())) {
            return false;
        }
        requestDetach(volume);
        OperationInfo hit = cluster.api().operation(rebuild.get().id(), Duration.ZERO);
        boolean missed = hit.state() == OperationState.SUCCEEDED;
        if (!missed) {
            attempt.inject(volume.name() + " at " + hit.id(), () -> {});
        }
        return !missed;
    }

    /** The node stays silent until the moves have ended, unless other faults hold them up for long. */
    boolean moveOff(Attempt attempt, Silencer silencer) {
        return attempt.onOneOf(lookout.attached(), chosen -> {
            Node old = cluster.node(chosen.attachment().node());
            List<VolumeInfo> moving = attempt.shuffled(lookout.attached()).stream()
                    .filter(volume -> volume.attachment().node().equals(old.name()))
                    .limit(MOST_MOVES)
                    .toList();
            List<OperationInfo> moves = new ArrayList<>();
            silencer.silence(attempt, old, () -> {
                moving.forEach(volume -> requestMove(attempt, volume).ifPresent(moves::add));
                Instant enough = Instant.now().plus(LONGEST_SILENCE);
                Requests.until(
                        "the moves",
                        () -> Instant.now().isAfter(enough) || moves.stream().allMatch(this::hasEnded),
                        over -> over);
            });
            return !moves.isEmpty();
        });
    }

    private boolean hasEnded(OperationInfo operation) {
        return cluster.api().operation(operation.id(), Duration.ZERO).state() != OperationState.RUNNING;
    }

    private void provokeRebuild(Attempt attempt) {
        List<VolumeInfo> attached = lookout.attached();
        if (attached.stream().allMatch(volume -> volume.health() == Health.HEALTHY)) {
            attempt.onOneOf(attached, volume -> {
                ReplicaId replica = attempt.shuffled(volume.replicas()).get(0).id();
                ChangeOptions unchanged = ChangeOptions.NO_WAIT.pinnedTo(volume.id(), volume.revision());
                Requests.unlessRefused(() -> cluster.api().removeReplica(volume.name(), replica, unchanged));
                lookout.refresh();
                return true;
            });
        }
    }

    private void requestDetach(VolumeInfo volume) {
        Requests.detach(cluster, volume.name(), volume.attachment().id());
    }

    private Optional<OperationInfo> requestMove(Attempt attempt, VolumeInfo volume) {
        return attempt.shuffled(cluster.nodes()).stream()
                .map(Node::name)
                .filter(name -> !name.equals(volume.attachment().node()))
                .map(to -> new AttachRequest(to, volume.attachment().id()))
                .flatMap(request ->
                        Requests.unlessRefused(
                                () -> cluster.api().attach(volume.name(), request, ChangeOptions.NO_WAIT))
                                .stream())
                .findFirst();
    }
}
