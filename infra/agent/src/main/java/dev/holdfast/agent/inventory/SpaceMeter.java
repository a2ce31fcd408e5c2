package dev.holdfast.agent.inventory;

import dev.holdfast.agent.qemu.Qcow2;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;

/** What replicas take on their disks. Java cannot count a file's blocks, so that takes a process, which files at rest are spared. */
public final class SpaceMeter {
    /** ZFS and Btrfs count a write's blocks some seconds later, with no further change to the file's time. */
    private static final Duration SETTLING = Duration.ofSeconds(10);

    /** So many files' figures fit in the output that is kept of one process. */
    private static final int FILES_PER_CALL = 200;

    /** A replica's files, oldest first, and the snapshots that all but the last of them hold. */
    record Layers(List<Path> files, List<SnapshotId> snapshots) {}

    private record FileVersion(
            long length, FileTime modified, @Nullable Object inode) {}

    /** It is {@code settled} once it has been taken after {@code settles}. */
    private record Measurement(
            FileVersion version,
            Deadline settles,
            boolean settled,
            @Nullable Size used) {}

    private final IOFunction<List<Path>, List<Size>> usage;
    private final Duration settling;
    private final Log.Once trouble = new Log.Once();
    private Map<Path, Measurement> known = Map.of();

    public SpaceMeter() {
        this(Qcow2::usage, SETTLING);
    }

    SpaceMeter(IOFunction<List<Path>, List<Size>> usage, Duration settling) {
        this.usage = usage;
        this.settling = settling;
    }

    /** A layer that cannot be measured now keeps its last figure. A replica with a layer that has none is left out. */
    List<Inventory.ReplicaUsage> measure(Map<ReplicaId, Layers> replicas) {
        Map<Path, Measurement> now = new HashMap<>();
        replicas.values().stream()
                .flatMap(layers -> layers.files().stream())
                .forEach(layer -> look(layer).ifPresent(found -> now.put(layer, found)));
        List<Path> due = now.entrySet().stream()
                .filter(each -> !each.getValue().settled())
                .map(Map.Entry::getKey)
                .toList();
        for (int from = 0; from < due.size(); from += FILES_PER_CALL) {
            count(due.subList(from, Math.min(due.size(), from + FILES_PER_CALL)), now);
        }
        known = now;

        List<Inventory.ReplicaUsage> sums = new ArrayList<>();
        replicas.forEach((replica, layers) -> {
            List<Size> sizes = layers.files().stream()
                    .flatMap(layer -> Optional.ofNullable(now.get(layer)).map(Measurement::used).stream())
                    .toList();
            if (sizes.size() == layers.files().size()) {
                int frozen = layers.snapshots().size();
                boolean settled = frozen > 0
                        && layers.files().subList(0, frozen).stream()
                                .map(now::get)
                                .allMatch(Measurement::settled);
                sums.add(new Inventory.ReplicaUsage(
                        replica,
                        sum(sizes),
                        settled
                                ? new Inventory.SnapshotUsage(layers.snapshots(), sum(sizes.subList(0, frozen)))
                                : null));
            }
        });
        return sums;
    }

    private static Size sum(List<Size> sizes) {
        return sizes.stream().reduce(Size.ZERO, Size::plus);
    }

    private Optional<Measurement> look(Path layer) {
        Measurement last = known.get(layer);
        try {
            BasicFileAttributes file = Files.readAttributes(layer, BasicFileAttributes.class);
            FileVersion version = new FileVersion(file.size(), file.lastModifiedTime(), file.fileKey());
            return Optional.of(
                    last != null && last.version().equals(version)
                            ? last
                            : new Measurement(
                                    version, Deadline.in(settling), false, last == null ? null : last.used()));
        } catch (IOException e) {
            return Optional.ofNullable(last);
        }
    }

    private void count(List<Path> layers, Map<Path, Measurement> now) {
        try {
            List<Size> sizes = usage.apply(layers);
            for (int i = 0; i < layers.size(); i++) {
                Size used = sizes.get(i);
                now.computeIfPresent(
                        layers.get(i),
                        (unused, old) -> new Measurement(
                                old.version(), old.settles(), old.settles().passed(), used));
            }
            trouble.passed();
        } catch (IOException | UnusableException e) {
            // A merge or a delete may have removed a layer since it was listed.
            trouble.info("The replicas' space is measured again later: " + Log.describe(e));
        }
    }
}
