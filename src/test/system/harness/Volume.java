package system.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.http.AttachRequest;
import dev.holdfast.api.http.DetachRequest;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Limits;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.engine.state.Marks;
import dev.holdfast.engine.state.StateRecord;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** What tests do with a volume. Methods named {@code begin…} return at once; the others wait for success. */
public record Volume(Cluster cluster, VolumeName name) {
    public VolumeInfo info() {
        return cluster.api().volume(name);
    }

    public boolean exists() {
        return cluster.api().volumes().stream().anyMatch(volume -> volume.name().equals(name));
    }

    public OperationInfo beginCreate(Size size, int replicaCount) {
        return cluster.api()
                .createVolume(name, request(Map.of("size", size, "replicaCount", replicaCount)), ChangeOptions.NO_WAIT);
    }

    public OperationInfo beginAttach(Node node) {
        return cluster.api().attach(name, new AttachRequest(node.name(), null), ChangeOptions.NO_WAIT);
    }

    public OperationInfo beginDetach() {
        return cluster.api().detach(name, new DetachRequest(null), ChangeOptions.NO_WAIT);
    }

    public OperationInfo beginDelete() {
        return cluster.api().deleteVolume(name, ChangeOptions.NO_WAIT);
    }

    /** Returns the NBD URI. */
    public String attach(Node node) {
        cluster.succeed(beginAttach(node));
        return uri();
    }

    /** Fences the present attachment, and returns the new one's NBD URI. */
    public String move(Node node) {
        cluster.succeed(beginMove(node));
        return uri();
    }

    public OperationInfo beginMove(Node node) {
        return cluster.api()
                .attach(name, new AttachRequest(node.name(), info().attachment().id()), ChangeOptions.NO_WAIT);
    }

    public String engineUri() {
        return uri().replaceFirst("[^/]*$", "engine.sock");
    }

    public String uri() {
        return info().attachment().uri();
    }

    public void detach() {
        cluster.succeed(beginDetach());
    }

    public void delete() {
        cluster.succeed(beginDelete());
    }

    public void removeReplica(ReplicaId replica) {
        cluster.succeed(cluster.api().removeReplica(name, replica, Cluster.WAIT));
    }

    public void setReplicaCount(int count) {
        cluster.succeed(cluster.api().updateVolume(name, request(Map.of("replicaCount", count)), Cluster.WAIT));
    }

    public List<VolumeInfo.ReplicaInfo> replicas(ReplicaState state) {
        return info().replicas().stream()
                .filter(replica -> replica.state() == state)
                .toList();
    }

    /** The nodes of its in-sync replicas. */
    public List<Node> holders() {
        return replicas(ReplicaState.IN_SYNC).stream()
                .map(replica -> cluster.node(replica.node()))
                .toList();
    }

    /** A node that has no in-sync replica of it. */
    public Node bystander() {
        List<Node> holders = holders();
        return cluster.nodes().stream()
                .filter(node -> !holders.contains(node))
                .findFirst()
                .orElseThrow();
    }

    public VolumeInfo.ReplicaInfo replicaOn(Node node) {
        return info().replicas().stream()
                .filter(replica -> replica.node().equals(node.name()))
                .findFirst()
                .orElseThrow();
    }

    public VolumeInfo await(String what, Predicate<VolumeInfo> holds) {
        return Await.until(name + " " + what, this::info, holds);
    }

    /** Waits until it is faulted, and its attachment has ended. */
    public VolumeInfo awaitFaulted() {
        return await("to be faulted", volume -> volume.health() == Health.FAULTED && volume.attachment() == null);
    }

    public void awaitWaitingOn(String words) {
        await(
                "to wait on '" + words + "'",
                volume -> volume.waitingOn() != null && volume.waitingOn().contains(words));
    }

    public void awaitDropped(Node node) {
        Await.until(node + " to be dropped from " + name, () -> !holders().contains(node));
    }

    public List<OperationInfo> operations(OperationKind kind) {
        String id = latestId();
        return cluster.api().operations(name).stream()
                .filter(operation ->
                        operation.kind() == kind && operation.targetId().equals(id))
                .toList();
    }

    public OperationInfo awaitRunning(OperationKind kind) {
        return Await.present(
                "a running " + kind + " of " + name,
                () -> operations(kind).stream()
                        .filter(operation -> operation.state() == OperationState.RUNNING)
                        .findFirst());
    }

    /** Waits until a rebuild has copied something, and returns it. Only a limit on its speed keeps it from finishing. */
    public OperationInfo awaitMidCopy() {
        OperationId id = awaitRunning(OperationKind.REBUILD).id();
        return Await.until(
                "the copy to make progress",
                () -> cluster.api().operation(id, Duration.ZERO),
                rebuild -> rebuild.progress() != null
                        && rebuild.progress().copiedBytes().bytes() > 0);
    }

    /** Waits until it has exactly the replicas asked for, all in sync and none resynchronising. */
    public VolumeInfo awaitHealthy() {
        return Await.until(
                name + " to be healthy",
                this::info,
                volume -> volume.health() == Health.HEALTHY
                        && volume.replicas().size() == volume.replicaCount()
                        && volume.replicas().stream()
                                .allMatch(replica -> replica.state() == ReplicaState.IN_SYNC && !replica.resyncing()));
    }

    /** Its events of one type, named as in {@code volume.detached}. */
    public List<EventInfo> events(String type) {
        String id = latestId();
        return cluster.api().events(name).stream()
                .filter(event ->
                        event.aggregateId().equals(id) && event.type().startsWith("dev.holdfast." + type + ".v"))
                .toList();
    }

    public Path file(VolumeInfo.ReplicaInfo replica) {
        return cluster.node(replica.node()).topLayer(replica.id()).orElseThrow();
    }

    /** By its first in-sync replica's state record. */
    public boolean hasRegionsInDoubt() {
        Path record = file(replicas(ReplicaState.IN_SYNC).get(0)).resolveSibling("state.bin");
        return StateRecord.parse(Unchecked.get(() -> Files.readAllBytes(record)))
                .map(StateRecord::map)
                .filter(Marks::isEmpty)
                .isEmpty();
    }

    /** Compares the in-sync replicas' files. Nothing may be writing, and what was written has to be flushed. */
    public void assertReplicasIdentical() {
        List<Path> files =
                replicas(ReplicaState.IN_SYNC).stream().map(this::file).toList();
        assertThat(files).as("in-sync replicas to compare").hasSizeGreaterThan(1);
        for (Path other : files.subList(1, files.size())) {
            cluster.sandbox().run("qemu-img", "compare", "--force-share", files.get(0), other);
        }
    }

    /** Requires that many in-sync replicas, each with every flushed write in its own file. Nothing may be writing. */
    public void assertReplicasHold(Ledger ledger, int count) {
        Path image = cluster.sandbox().root().resolve(name + ".raw");
        assertThat(replicas(ReplicaState.IN_SYNC)).hasSize(count).allSatisfy(replica -> {
            cluster.sandbox().run("qemu-img", "convert", "--force-share", "-O", "raw", file(replica), image);
            assertThat(ledger.wrongBlocksIn(image)).isEmpty();
        });
    }

    /** Earlier volumes of the name belong to earlier tests. */
    private String latestId() {
        List<OperationInfo> all = cluster.api().operations(name);
        return all.isEmpty() ? "" : all.get(all.size() - 1).targetId();
    }

    private static VolumeRequest request(Map<String, ?> fields) {
        return Json.MAPPER.convertValue(fields, VolumeRequest.class);
    }

    public void limit(Limits limits) {
        cluster.succeed(
                cluster.api().updateVolume(name, new VolumeRequest(null, null, null).limited(limits), Cluster.WAIT));
    }

    /** A volume's JSON as the state topic and the audit have it, and as it stays while no event comes. */
    public static JsonNode withoutMeasurements(JsonNode volume) {
        return volume.<ObjectNode>deepCopy().putNull("usedBytes").putNull("io");
    }
}
