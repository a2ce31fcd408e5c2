package chaos;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.ReplicaState;
import java.io.DataInputStream;
import java.io.EOFException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.Program;
import system.harness.Unchecked;
import system.harness.Volume;

/** Looks into the replicas' files, past the product, for any sign that one was taken for another. */
final class ReplicaAudit {
    private static final int QCOW2_SIZE_OFFSET = 24;
    private static final long CLUSTER_BYTES = 64 << 10;

    /** {@code sizes} are those that it has had, or that an expansion has asked for. */
    private record Expected(Set<Size> sizes, Ledger ledger) {}

    private final Cluster cluster;
    private final Findings findings;
    private final Map<String, Expected> volumes = new ConcurrentHashMap<>();
    private final Map<Path, String> owners = new ConcurrentHashMap<>();
    private final Map<Node, ReadWriteLock> fileSystems = new ConcurrentHashMap<>();

    ReplicaAudit(Cluster cluster, Findings findings) {
        this.cluster = cluster;
        this.findings = findings;
    }

    void expect(VolumeId volume, Size size, Ledger ledger) {
        volumes.put(volume.value(), new Expected(new CopyOnWriteArraySet<>(Set.of(size)), ledger));
    }

    void allow(VolumeId volume, Size larger) {
        volumes.get(volume.value()).sizes().add(larger);
    }

    /** Cheap and safe at any moment, so that a replica is caught even if it is deleted before the end. */
    void checkSizes() {
        cluster.nodes().forEach(node -> ifReadable(node, () -> node.replicas().forEach(this::checkSize)));
    }

    /** Skips the check while a fault has taken the node's file system away. */
    void ifReadable(Node node, Runnable check) {
        Lock reading = fileSystemOf(node).readLock();
        if (reading.tryLock()) {
            runAndUnlock(reading, check);
        }
    }

    void whileUnreadable(Node node, Runnable fault) {
        Lock taken = fileSystemOf(node).writeLock();
        taken.lock();
        runAndUnlock(taken, fault);
    }

    private ReadWriteLock fileSystemOf(Node node) {
        return fileSystems.computeIfAbsent(node, first -> new ReentrantReadWriteLock());
    }

    private static void runAndUnlock(Lock lock, Runnable work) {
        try {
            work.run();
        } finally {
            lock.unlock();
        }
    }

    /** How many replicas have had their size checked. */
    int replicasSeen() {
        return owners.size();
    }

    /**
     * For when nothing writes. The tenants have read back what their ledgers cover, so it remains to show that the
     * rest is zeros, and that this holds for every in-sync replica.
     */
    void checkContents(VolumeInfo info) {
        Volume volume = cluster.volume(info.name().value());
        List<Path> files =
                volume.replicas(ReplicaState.IN_SYNC).stream().map(volume::file).toList();
        Path first = files.get(0);
        requireZerosOutside(
                volumes.get(info.id().value()).ledger(), first, info.name().value());
        files.stream()
                .filter(top -> !virtualSize(top).equals(Optional.of(info.sizeBytes())))
                .forEach(top -> findings.add(
                        Findings.Check.WRONG_REPLICA,
                        top + " is in sync, but does not have the size " + info.sizeBytes()));
        for (Path other : files.subList(1, files.size())) {
            require(
                    Findings.Check.WRONG_REPLICA,
                    other + " of " + info.name() + " differs from " + first,
                    "qemu-img",
                    "compare",
                    "--force-share",
                    first,
                    other);
        }
    }

    void requireZerosOutside(Ledger ledger, Path image, String owner) {
        for (long offset : clustersWithData(image)) {
            if (!ledger.covers(offset)) {
                require(
                        Findings.Check.WRONG_REPLICA,
                        image + " of " + owner + " has foreign bytes at " + offset,
                        "qemu-io",
                        "-r",
                        "--force-share",
                        "-c",
                        "read -P 0 " + offset + " " + CLUSTER_BYTES,
                        image);
            }
        }
    }

    private void checkSize(Path replica) {
        String owner = owners.computeIfAbsent(
                replica,
                path -> json(FileTree.text(path.resolve("replica.json")))
                        .path("volumeId")
                        .textValue());
        Expected expected = owner == null ? null : volumes.get(owner);
        if (expected == null) {
            return;
        }
        FileTree.children(replica).stream()
                .filter(file -> file.toString().endsWith(".qcow2"))
                .forEach(layer -> virtualSize(layer)
                        .filter(size -> !expected.sizes().contains(size))
                        .ifPresent(size -> findings.add(
                                Findings.Check.WRONG_REPLICA,
                                layer + " has the size " + size + " instead of "
                                        + expected.sizes().stream()
                                                .map(Size::toString)
                                                .collect(Collectors.joining(" or ")))));
    }

    /** Empty if the layer has just been deleted, or is only being made. */
    private static Optional<Size> virtualSize(Path layer) {
        return Unchecked.get(() -> {
            try (DataInputStream header = new DataInputStream(Files.newInputStream(layer))) {
                header.skipNBytes(QCOW2_SIZE_OFFSET);
                return Optional.of(new Size(header.readLong())).filter(size -> size.exceeds(Size.ZERO));
            } catch (NoSuchFileException | EOFException e) {
                return Optional.empty();
            }
        });
    }

    private List<Long> clustersWithData(Path file) {
        List<Long> offsets = new ArrayList<>();
        for (JsonNode range : json(cluster.sandbox().run("qemu-img", "map", "--force-share", "--output=json", file))) {
            if (!range.path("zero").asBoolean()) {
                long start = range.path("start").asLong();
                long end = start + range.path("length").asLong();
                LongStream.iterate(
                                start - start % CLUSTER_BYTES, offset -> offset < end, offset -> offset + CLUSTER_BYTES)
                        .forEach(offsets::add);
            }
        }
        return offsets;
    }

    void require(Findings.Check check, String complaint, Object... command) {
        Program tool =
                cluster.sandbox().start(Stream.of(command).map(Object::toString).toList());
        if (tool.awaitExit() != 0) {
            findings.add(
                    check, complaint + ": " + tool.output().lines().findFirst().orElse(""));
        }
        tool.discardOutput();
    }

    private static JsonNode json(String text) {
        return Unchecked.get(() -> Json.MAPPER.readTree(text));
    }
}
