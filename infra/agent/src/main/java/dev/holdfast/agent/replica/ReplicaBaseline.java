package dev.holdfast.agent.replica;

import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.agent.store.ReplicaDirectory;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.host.file.DurableFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What {@code baseline.json} says of a replica's files, by which a change that no order made is noticed.
 *
 * @param serial rises with each order that changes the replica, and is reported to the control plane
 * @param stamp absent, like {@code layers}, while anything may write to the replica
 */
record ReplicaBaseline(
        long serial, @Nullable FileState stamp, @Nullable List<FileState> layers) {
    static final ReplicaBaseline NONE = new ReplicaBaseline(0, null, null);

    /** A file as it was left. */
    record FileState(String name, long bytes, long modifiedNanos) {
        private static final long SECOND = 1_000_000_000;

        static FileState of(Path file) throws IOException {
            BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
            return new FileState(
                    file.getFileName().toString(),
                    found.size(),
                    found.lastModifiedTime().to(TimeUnit.NANOSECONDS));
        }

        /** An archive or another file system may have cut digits off the time. */
        boolean isStill(FileState now) {
            return now.bytes == bytes
                    && now.modifiedNanos <= modifiedNanos
                    && now.modifiedNanos / SECOND == modifiedNanos / SECOND;
        }
    }

    static ReplicaBaseline of(ReplicaDirectory directory) throws IOException {
        try {
            return StateFile.read(fileIn(directory), ReplicaBaseline.class).orElse(NONE);
        } catch (StateFile.DamagedException e) {
            return NONE;
        }
    }

    /** A flush of a layer's data leaves its time unsaved, so a power cut could turn that back. */
    static ReplicaBaseline closing(long serial, ReplicaDirectory directory, ReplicaStamp stamp) throws IOException {
        List<FileState> layers = new ArrayList<>();
        List<FileState> before = Objects.requireNonNullElse(of(directory).layers, List.of());
        for (String name : stamp.files()) {
            FileState layer = FileState.of(directory.path().resolve(name));
            if (!before.contains(layer)) {
                DurableFile.sync(directory.path().resolve(name));
            }
            layers.add(layer);
        }
        return new ReplicaBaseline(serial, FileState.of(directory.stampFile()), layers);
    }

    /** For before anything may write to the replica. */
    static void open(ReplicaDirectory directory) throws IOException {
        ReplicaBaseline baseline = of(directory);
        if (baseline.layers != null) {
            new ReplicaBaseline(baseline.serial, null, null).write(directory);
        }
    }

    void write(ReplicaDirectory directory) throws IOException {
        StateFile.write(fileIn(directory), this);
    }

    /**
     * The file that is not as it was left. A stamp with a later time voids the rest: then the whole directory was copied
     * without its times, or the agent of another release has used it, and the serial alone tells its age.
     */
    Optional<String> changedFile(ReplicaDirectory directory) throws IOException {
        if (stamp == null
                || layers == null
                || FileState.of(directory.stampFile()).modifiedNanos > stamp.modifiedNanos) {
            return Optional.empty();
        }
        for (FileState left : layers) {
            Path file = directory.path().resolve(left.name);
            if (Files.exists(file) && !left.isStill(FileState.of(file))) {
                return Optional.of(left.name);
            }
        }
        return Optional.empty();
    }

    private static Path fileIn(ReplicaDirectory directory) {
        return directory.path().resolve("seal.json");
    }
}
