package dev.holdfast.agent.store;

import static java.util.Objects.requireNonNull;

import dev.holdfast.agent.fence.ReplicaStamp;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.file.DurableFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.io.function.IOBiConsumer;

/** A replica's stamp and layers. It appears and disappears by a rename, so it is never there in part. */
public record ReplicaDirectory(Path disk, Path path) {
    private static final String STAMP = "replica.json";

    public String name() {
        return path.getFileName().toString();
    }

    public Path stampFile() {
        return path.resolve(STAMP);
    }

    public Optional<ReplicaStamp> stamp() throws IOException {
        return Files.isDirectory(path) ? StateFile.read(stampFile(), ReplicaStamp.class) : Optional.empty();
    }

    /** For work that goes on without a stamp, and so also with a damaged one. */
    public Optional<ReplicaStamp> legibleStamp() throws IOException {
        return Files.isDirectory(path) ? StateFile.legible(stampFile(), ReplicaStamp.class) : Optional.empty();
    }

    public void restamp(ReplicaStamp stamp) throws IOException {
        StateFile.write(stampFile(), stamp);
    }

    /** The layer that takes writes. */
    public Path topLayer(ReplicaStamp stamp) {
        return path.resolve(stamp.layers().get(stamp.layers().size() - 1));
    }

    public boolean hasLayers(ReplicaStamp stamp) {
        return stamp.layers().stream().map(path::resolve).allMatch(Files::isRegularFile);
    }

    public void create(ReplicaStamp stamp, IOBiConsumer<Path, Size> makeLayer) throws IOException {
        Path draft = scratch();
        Files.createDirectory(draft);
        try {
            for (String layer : stamp.layers()) {
                makeLayer.accept(draft.resolve(layer), stamp.sizeBytes());
                DurableFile.sync(draft.resolve(layer));
            }
            createFrom(draft, stamp);
        } finally {
            Directories.remove(draft);
        }
    }

    /** An empty directory on the same disk, for files that take long to make. The next agent clears it away. */
    public Path draft() throws IOException {
        Directories.create(disk.resolve(DiskDirectory.SCRATCH));
        return Files.createDirectory(disk.resolve(DiskDirectory.SCRATCH).resolve(name() + "-" + UUID.randomUUID()));
    }

    /** {@code draft} has the layers, flushed. */
    public void createFrom(Path draft, ReplicaStamp stamp) throws IOException {
        StateFile.write(draft.resolve(STAMP), stamp);
        Directories.rename(draft, path);
    }

    public void delete() throws IOException {
        Path doomed = scratch();
        if (Files.exists(path)) {
            Directories.rename(path, doomed);
            DurableFile.sync(requireNonNull(path.getParent()));
            Directories.remove(doomed);
        }
    }

    /** Without a stamp, nothing in it is known to be garbage but the agent's own records about the files. */
    public void deleteIfEmpty() throws IOException {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)
                && Directories.list(path).stream()
                        .allMatch(
                                file -> file.getFileName()
                                        .toString()
                                        .matches(
                                                "replica\\.json\\.copy|seal\\.json.*|state\\.bin.*|.*\\.hashes|scrub\\.report"))) {
            Directories.remove(path);
        }
    }

    /** A free name on the same disk. What an earlier attempt left under it is garbage. */
    private Path scratch() throws IOException {
        Path scratch = disk.resolve(DiskDirectory.SCRATCH).resolve(path.getFileName());
        Directories.create(disk.resolve(DiskDirectory.SCRATCH));
        Directories.remove(scratch);
        return scratch;
    }
}
