package dev.holdfast.server.runtime.node;

import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.summary.Progress;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.server.support.LruCache;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One rising figure for an operation. Each agent measures only its own copy, of which an operation may have several: side by side, where
 * the slowest counts, or one after the other, where they add up.
 */
@Singleton
public final class OperationProgress {
    private static final int REMEMBERED = 10_000;

    private final Measurements measurements;
    private final ViewReader views;

    /** A copy is not measured just before and after it runs, and a client's writes can add to what it has left. */
    private final LruCache<OperationId, Progress> shown = new LruCache<>(REMEMBERED);

    OperationProgress(Measurements measurements, ViewReader views) {
        this.measurements = measurements;
        this.views = views;
    }

    /** Empty until a copy has been measured, and once the operation has ended or is being undone. Of an export, only the check is measured, and of a backup only the upload. */
    public Optional<Progress> of(OperationView operation) {
        if (operation.hasEnded()
                || operation.reason() != null
                || hasTaken(operation, Step.SERVE_SNAPSHOT)
                || (operation.header().kind() == OperationKind.BACKUP && !hasTaken(operation, Step.UPLOAD_BACKUP))) {
            return Optional.empty();
        }
        OperationView.Header header = operation.header();
        Map<NodeId, Progress> copies = measurements.copiesOf(header.id());
        Optional<Progress> measured = copies.isEmpty() || header.targetType() == AggregateType.BACKUP_TARGET
                ? copies.values().stream().findAny()
                : views.peek(now -> now.volume(new VolumeId(header.targetId())))
                        .flatMap(volume -> measure(operation, volume, copies));
        return rising(header.id(), measured);
    }

    static Optional<Progress> measure(OperationView operation, VolumeView volume, Map<NodeId, Progress> copies) {
        return slowest(operation, volume, copies).map(copy -> ofWhole(operation, volume, copy));
    }

    private synchronized Optional<Progress> rising(OperationId id, Optional<Progress> measured) {
        Progress last = shown.get(id);
        if (measured.isEmpty()) {
            return Optional.ofNullable(last).map(old -> new Progress(old.copiedBytes(), old.totalBytes(), 0, null));
        }
        Progress now = measured.get();
        if (last != null
                && last.totalBytes().equals(now.totalBytes())
                && last.copiedBytes().exceeds(now.copiedBytes())) {
            now = new Progress(last.copiedBytes(), now.totalBytes(), now.bytesPerSecond(), now.secondsLeft());
        }
        shown.put(id, now);
        return Optional.of(now);
    }

    /** Of the nodes that have yet to answer. While one of them says nothing, nothing is known. */
    private static Optional<Progress> slowest(
            OperationView operation, VolumeView volume, Map<NodeId, Progress> copies) {
        Set<NodeName> awaited =
                operation.awaited().stream().map(OperationView.Awaited::node).collect(Collectors.toSet());
        List<Progress> measured = Stream.of(
                        volume.replicas().stream()
                                .map(replica -> replica.placement().node()),
                        volume.nodesInUse().stream(),
                        Stream.ofNullable(volume.repairs().host()).map(host -> host.node()))
                .flatMap(nodes -> nodes)
                .distinct()
                .filter(node -> awaited.contains(node.name()))
                .flatMap(node -> Stream.ofNullable(copies.get(node.id())))
                .toList();
        return measured.size() < awaited.size()
                ? Optional.empty()
                : measured.stream()
                        .min(Comparator.comparingLong(copy -> copy.copiedBytes().bytes()));
    }

    private static Progress ofWhole(OperationView operation, VolumeView volume, Progress copy) {
        Size size = volume.spec().size();
        if (hasTaken(operation, Step.AWAIT_CLIENT)) {
            return after(size, copy);
        } else if (!hasTaken(operation, Step.FETCH_LAYERS)) {
            return copy;
        }
        Size snapshots = volume.layout().snapshots().stream()
                .flatMap(snapshot -> Stream.ofNullable(snapshot.usedBytes()))
                .reduce(Size.ZERO, Size::plus);
        // The step alone cannot tell the two copies apart: the first one's last heartbeat may still be the latest.
        if (hasTaken(operation, Step.COPY) && copy.totalBytes().equals(size)) {
            return after(snapshots, copy);
        }
        // The second copy skips holes, so how long it will take is not known yet.
        return new Progress(
                copy.copiedBytes().exceeds(snapshots) ? snapshots : copy.copiedBytes(),
                snapshots.plus(size),
                copy.bytesPerSecond(),
                null);
    }

    private static Progress after(Size earlier, Progress copy) {
        return new Progress(
                earlier.plus(copy.copiedBytes()),
                earlier.plus(copy.totalBytes()),
                copy.bytesPerSecond(),
                copy.secondsLeft());
    }

    private static boolean hasTaken(OperationView operation, Step step) {
        return operation.steps().stream().anyMatch(taken -> taken.step() == step);
    }
}
