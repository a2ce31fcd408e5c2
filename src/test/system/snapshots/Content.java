package system.snapshots;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.SnapshotClient;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.SnapshotInfo;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Unchecked;
import system.harness.Volume;

/** A volume's snapshots, and digests of its bytes: as a client reads them, and as plain {@code qemu-img} reads each replica's files. */
public record Content(Volume volume) {
    OperationInfo beginSnapshot(String name) {
        return api().take(volume.name(), new SnapshotName(name), ChangeOptions.NO_WAIT);
    }

    public void snapshot(String name) {
        cluster().succeed(beginSnapshot(name));
    }

    OperationInfo beginDelete(String name) {
        return api().delete(volume.name(), new SnapshotName(name), ChangeOptions.NO_WAIT);
    }

    public void delete(String name) {
        cluster().succeed(beginDelete(name));
    }

    public OperationInfo beginRevert(String name) {
        return api().revert(volume.name(), new SnapshotName(name), ChangeOptions.NO_WAIT);
    }

    public OperationInfo beginExpand(Size size) {
        return cluster().api().expand(volume.name(), size, ChangeOptions.NO_WAIT);
    }

    /** With a null snapshot, of the volume as it is; with a null size, of the same size. */
    public OperationInfo beginClone(String snapshot, String name, Size size, int replicas) {
        SourceRequest from = SourceRequest.of(volume.name(), snapshot == null ? null : new SnapshotName(snapshot));
        return cluster()
                .api()
                .createVolume(
                        new VolumeName(name),
                        new VolumeRequest(size, replicas, null, null, from),
                        ChangeOptions.NO_WAIT);
    }

    /** The digest of a new volume that is restored from the snapshot. */
    String restored(String snapshot) {
        cluster().succeed(beginClone(snapshot, "restored", null, 1));
        Volume restored = cluster().volume("restored");
        String digest = new Content(restored).onReplicas();
        restored.delete();
        return digest;
    }

    List<SnapshotInfo> snapshots() {
        return api().list(volume.name());
    }

    public List<String> names() {
        return snapshots().stream().map(snapshot -> snapshot.name().value()).toList();
    }

    /** Runs commands of {@code qemu-io} on the attachment, and flushes. */
    public void io(String... commands) {
        cluster()
                .sandbox()
                .run(Stream.concat(
                                Stream.of("qemu-io", "-f", "raw", volume.uri()),
                                Stream.concat(Stream.of(commands), Stream.of("flush"))
                                        .flatMap(command -> Stream.of("-c", command)))
                        .toArray());
    }

    public String asRead() {
        return digestOf(volume.uri(), "raw");
    }

    /** Requires every in-sync replica to read the same. */
    public String onReplicas() {
        return alike(layers -> layers.get(layers.size() - 1));
    }

    /** Requires the same of a snapshot, at the same place in every chain. */
    public String onReplicas(String snapshot) {
        int index = names().indexOf(snapshot);
        return alike(layers -> layers.get(index));
    }

    /** Each in-sync replica's files, oldest first. They have to be all that its directory holds, and one for each snapshot. */
    public List<List<Path>> chains() {
        List<String> ids =
                snapshots().stream().map(snapshot -> snapshot.id().value()).toList();
        return volume.replicas(ReplicaState.IN_SYNC).stream()
                .map(replica -> {
                    Path directory = volume.file(replica).getParent();
                    JsonNode stamp = Json.read(
                            FileTree.text(directory.resolve("replica.json")).getBytes(UTF_8), JsonNode.class);
                    assertThat(stamp.at("/history/snapshots").valueStream().map(JsonNode::asText))
                            .containsExactlyElementsOf(ids);
                    List<Path> layers = stamp.path("layers")
                            .valueStream()
                            .map(layer -> directory.resolve(layer.asText()))
                            .toList();
                    assertThat(FileTree.children(directory))
                            .filteredOn(file -> file.toString().endsWith(".qcow2"))
                            .containsExactlyInAnyOrderElementsOf(layers);
                    return layers;
                })
                .toList();
    }

    /** The most that one replica takes on its disk. */
    long usedBytes() {
        return chains().stream()
                .mapToLong(layers -> Long.parseLong(cluster()
                        .sandbox()
                        .run("du", "-sB1", layers.get(0).getParent())
                        .replaceFirst("(?s)\\s.*", "")))
                .max()
                .orElseThrow();
    }

    /** The size that each in-sync replica's top layer really has. */
    public List<Long> replicaSizes() {
        return volume.replicas(ReplicaState.IN_SYNC).stream()
                .map(replica -> Json.read(
                                cluster()
                                        .sandbox()
                                        .run("qemu-img", "info", "-U", "--output=json", volume.file(replica))
                                        .getBytes(UTF_8),
                                JsonNode.class)
                        .path("virtual-size")
                        .asLong())
                .toList();
    }

    private String alike(Function<List<Path>, Path> layer) {
        List<String> digests = chains().stream()
                .map(layers -> digestOf(layer.apply(layers).toString(), "qcow2"))
                .distinct()
                .toList();
        assertThat(digests).as("what the replicas hold").hasSize(1);
        return digests.get(0);
    }

    private String digestOf(String image, String format) {
        Path copy = cluster().sandbox().root().resolve("content.raw");
        cluster().sandbox().run("qemu-img", "convert", "-U", "-f", format, "-O", "raw", image, copy);
        return Unchecked.get(() ->
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(copy))));
    }

    private Cluster cluster() {
        return volume.cluster();
    }

    private SnapshotClient api() {
        return cluster().api().snapshots();
    }
}
