package chaos;

import dev.holdfast.api.http.SnapshotInfo;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.Unchecked;
import system.harness.Volume;

/** Checks the bytes of snapshots and clones against what the writer had flushed before each, and had begun by its end. */
final class CopyAudit {
    private static final Set<String> STATE_FILES =
            Set.of("replica.json", "replica.json.copy", "seal.json", "seal.json.copy", "state.bin", "scrub.report");

    /** A snapshot whose operation succeeded. */
    record Taken(VolumeName volume, SnapshotName name, Ledger ledger) {
        @Override
        public String toString() {
            return VolumeSource.describe(volume, name);
        }
    }

    private final Cluster cluster;
    private final ReplicaAudit replicas;
    private final Findings findings;
    private final List<Taken> taken = new CopyOnWriteArrayList<>();
    private final Set<Taken> doomed = ConcurrentHashMap.newKeySet();
    private final AtomicInteger clonesChecked = new AtomicInteger();
    private int restored;

    CopyAudit(Cluster cluster, ReplicaAudit replicas, Findings findings) {
        this.cluster = cluster;
        this.replicas = replicas;
        this.findings = findings;
    }

    void expect(Taken snapshot) {
        taken.add(snapshot);
    }

    void mayGo(Taken snapshot) {
        doomed.add(snapshot);
    }

    /** Its deletion was refused. */
    void mustStay(Taken snapshot) {
        doomed.remove(snapshot);
    }

    List<Taken> kept() {
        return taken.stream().filter(snapshot -> !doomed.contains(snapshot)).toList();
    }

    void addTo(Report report) {
        report.figure("replicas of clones read", clonesChecked.get());
        report.figure("snapshots restored", restored);
    }

    /** Faults go on meanwhile, so a replica may be replaced before it has been read. */
    void checkClone(Volume clone, Ledger ledger, Predicate<VolumeInfo.ReplicaInfo> mustBeRight) {
        for (VolumeInfo.ReplicaInfo replica :
                Requests.answered(clone.name().value(), () -> clone.replicas(ReplicaState.IN_SYNC))) {
            if (!mustBeRight.test(replica)) {
                continue;
            }
            Node node = cluster.node(replica.node());
            replicas.ifReadable(
                    node,
                    () -> node.topLayer(replica.id())
                            .filter(layer -> check(clone.name().value(), layer, ledger))
                            .ifPresent(layer -> clonesChecked.incrementAndGet()));
        }
    }

    /** For when all has healed: exactly the snapshots that were taken and not deleted are listed, and each is restored. */
    void checkSnapshots(Volume volume) {
        List<SnapshotInfo> listed = cluster.api().snapshots().list(volume.name());
        List<Taken> expected = kept().stream()
                .filter(each -> each.volume().equals(volume.name()))
                .toList();
        Set<SnapshotName> names = listed.stream().map(SnapshotInfo::name).collect(Collectors.toSet());
        if (!names.equals(expected.stream().map(Taken::name).collect(Collectors.toSet()))) {
            findings.add(Findings.Check.WRONG_COPY, volume.name() + " lists " + names + " instead of " + expected);
        }
        List<List<Path>> chains = volume.replicas(ReplicaState.IN_SYNC).stream()
                .map(replica -> chainOf(volume.file(replica), listed.size()))
                .toList();
        for (int index = 0; index < listed.size() && findings.isEmpty(); index++) {
            int layer = index;
            expected.stream()
                    .filter(each -> each.name().equals(listed.get(layer).name()))
                    .forEach(snapshot -> restore(
                            snapshot,
                            chains.stream().map(chain -> chain.get(layer)).toList()));
        }
    }

    private void restore(Taken snapshot, List<Path> layers) {
        Volume copy = cluster.volume("restored-" + ++restored);
        cluster.succeed(cluster.api()
                .createVolume(
                        copy.name(),
                        new VolumeRequest(null, 1, null, null, SourceRequest.of(snapshot.volume(), snapshot.name())),
                        Cluster.WAIT));
        Path file = copy.file(copy.info().replicas().get(0));
        check(snapshot.toString(), file, snapshot.ledger());
        layers.forEach(layer -> replicas.require(
                Findings.Check.WRONG_COPY,
                layer + " differs from what " + snapshot + " restores as",
                "qemu-img",
                "compare",
                "--force-share",
                file,
                layer));
        copy.delete();
    }

    /** The replica's layers, oldest first. It has to have one for each snapshot, one on top, and no other. */
    private List<Path> chainOf(Path top, int snapshots) {
        Path replica = top.getParent();
        List<Path> chain = Unchecked.get(() ->
                        Json.MAPPER.readTree(replica.resolve("replica.json").toFile()))
                .required("layers")
                .valueStream()
                .map(name -> replica.resolve(name.asText()))
                .toList();
        List<Path> files = FileTree.children(replica).stream()
                .filter(file -> !STATE_FILES.contains(file.getFileName().toString()))
                .toList();
        List<Path> layers = files.stream()
                .filter(file -> !file.toString().endsWith(".hashes"))
                .toList();
        if (chain.size() != snapshots + 1
                || !Set.copyOf(layers).equals(Set.copyOf(chain))
                || files.size() - layers.size() > snapshots) {
            findings.add(Findings.Check.LEAK, files + " are the files of a replica with " + snapshots + " snapshots");
        }
        return chain;
    }

    /** Returns whether the layer was there to be read. */
    boolean check(String what, Path layer, Ledger ledger) {
        Path image = cluster.sandbox().root().resolve(what + ".raw");
        try {
            cluster.sandbox().run("qemu-img", "convert", "--force-share", "-O", "raw", layer, image);
            ledger.wrongBlocksIn(image).forEach(block -> findings.add(Findings.Check.WRONG_COPY, what + ": " + block));
            replicas.requireZerosOutside(ledger, image, what);
            return true;
        } catch (AssertionError e) {
            if (Files.exists(layer)) {
                throw e;
            }
            return false;
        } finally {
            FileTree.delete(image);
        }
    }
}
