package system.failures;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.api.client.AgentClient;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.Order.StopAttachment;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Health;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.AgentProxy;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.FileTree;
import system.harness.Hold;
import system.harness.Ledger;
import system.harness.LongRun;
import system.harness.Node;
import system.harness.Pid;
import system.harness.SharedCluster;
import system.harness.Unchecked;
import system.harness.VerifyingWriter;
import system.harness.Volume;

/** What nodes really hold is compared with the record. Only what is provably garbage is deleted. */
@LongRun
public final class DifferencesCases {
    private static final Size SIZE = Size.mebibytes(8);

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.THREE_PROXIED_NODES;

    private final Cluster cluster = SHARED.get();
    private final Path aside = cluster.sandbox().root().resolve("aside");

    @Test
    void aCopyOfAReplicaThatWasDeletedIsRemovedByARecordedOperation() {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        Path directory = directoryOf(volume, cluster.node(1));
        cluster.sandbox().run("cp", "-a", directory, aside);
        cluster.set("rebuildsPerNode", 0);
        volume.removeReplica(volume.replicaOn(cluster.node(1)).id());

        move(aside, directory);

        Await.until("the orphan to be deleted", () -> !Files.exists(directory));
        cluster.succeed(volume.operations(OperationKind.RECONCILE).get(0));
        assertThat(volume.events("volume.difference-found"))
                .singleElement()
                .satisfies(event ->
                        assertThat(event.data().at("/difference/type").asText()).isEqualTo("orphan-replica"));
    }

    @Test
    void whatCannotBeProvedToBeGarbageIsListedAndKept() throws IOException {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        Node node = cluster.node(1);
        Path own = directoryOf(volume, node);
        Path notes = Files.writeString(own.resolveSibling("notes.txt"), "mine");
        // The same ID as a live replica, but on another node than the record says.
        Path elsewhere = directoryOf(volume, cluster.node(2));
        Path copy = own.resolveSibling(elsewhere.getFileName());
        cluster.sandbox().run("cp", "-a", elsewhere, aside);
        move(aside, copy);

        List<NodeInfo.DifferenceInfo> listed =
                Await.until("both to be listed", () -> cluster.info(node).differences(), found -> found.size() == 2);

        assertThat(listed)
                .extracting(
                        NodeInfo.DifferenceInfo::kind,
                        NodeInfo.DifferenceInfo::path,
                        NodeInfo.DifferenceInfo::operationId)
                .containsExactlyInAnyOrder(
                        tuple("unknown-file", notes.toString(), null), tuple("orphan-replica", copy.toString(), null));
        assertThat(notes).hasContent("mine");
        assertThat(copy).isNotEmptyDirectory();
        FileTree.delete(notes);
        FileTree.delete(copy);
    }

    @Test
    void aReplicaWhoseFilesAreGoneIsReplacedUnderAWriter() {
        Volume volume = cluster.createVolume("data", SIZE, 2);
        Node node = volume.holders().get(0);
        ReplicaId missing = volume.replicaOn(node).id();
        Ledger ledger = Ledger.filled(volume.attach(node), SIZE);
        cluster.set("replenishAfterSeconds", 0);

        try (VerifyingWriter writer = VerifyingWriter.start(volume.uri(), ledger)) {
            FileTree.delete(directoryOf(volume, node));
            volume.await(
                    "to lose " + missing,
                    info -> info.replicas().stream()
                            .noneMatch(replica -> replica.id().equals(missing)));
            volume.awaitHealthy();
            writer.awaitProgress();
        }

        ledger.assertIntact(volume.uri());
        volume.assertReplicasIdentical();
    }

    @Test
    void aFaultedVolumeRecoversWhenItsMissingReplicaTurnsUp() {
        Volume volume = cluster.createVolume("data", SIZE, 1);
        Ledger ledger = Ledger.filled(volume.attach(cluster.node(1)), SIZE);
        volume.detach();
        Path directory = directoryOf(volume, volume.holders().get(0));

        move(directory, aside);
        volume.awaitFaulted();
        cluster.succeed(volume.operations(OperationKind.RECONCILE).get(0));
        move(aside, directory);

        volume.awaitHealthy();
        ledger.assertIntact(volume.attach(cluster.node(1)));
    }

    /** Only the returning files can tell that the engine went on without the first node. */
    @Test
    void aFaultedVolumeRecoversWhenTheFilesOfASecondReplicaTurnUpAfterTheirNode() {
        List<Volume> volumes = List.of(cluster.createVolume("one", SIZE, 3), cluster.createVolume("two", SIZE, 3));
        List<Ledger> ledgers = volumes.stream()
                .map(volume -> Ledger.filled(volume.attach(cluster.node(2)), SIZE))
                .toList();
        List<Path> directories = volumes.stream()
                .map(volume -> directoryOf(volume, cluster.node(3)))
                .toList();
        try (VerifyingWriter one = VerifyingWriter.start(volumes.get(0).uri(), ledgers.get(0));
                VerifyingWriter two = VerifyingWriter.start(volumes.get(1).uri(), ledgers.get(1))) {
            cluster.server().kill();
            cluster.node(1).powerOff();
            one.awaitProgress();
            two.awaitProgress();
        }
        cluster.node(2).powerOff();
        cluster.node(3).powerOff();
        directories.forEach(directory -> move(directory, asideOf(directory)));
        cluster.server().start();
        cluster.node(1).start();
        cluster.node(3).start();
        cluster.awaitReachable(cluster.node(1), true);
        cluster.awaitReachable(cluster.node(3), true);
        volumes.stream().map(Volume::beginDetach).toList().forEach(cluster::awaitEnd);
        volumes.forEach(Volume::awaitFaulted);

        directories.forEach(directory -> move(asideOf(directory), directory));

        for (int index = 0; index < volumes.size(); index++) {
            Volume volume = volumes.get(index);
            volume.await("to recover", info -> info.health() == Health.DEGRADED);
            assertThat(ledgers.get(index).lostFlushedWrites(volume.attach(cluster.node(1))))
                    .isEmpty();
        }
        cluster.revive();
        for (int index = 0; index < volumes.size(); index++) {
            volumes.get(index).awaitHealthy();
            volumes.get(index).assertReplicasHold(ledgers.get(index), 3);
        }
    }

    @Test
    void processesThatTheRecordTakesForEndedAreStoppedByARecordedOperation() {
        Volume volume = cluster.createVolume("data", SIZE, 2);
        Node node = cluster.node(1);
        volume.attach(node);
        Pid frontend = node.frontend(volume.info().attachment().id()).orElseThrow();
        Hold stop = cluster.proxy().holdOrders(AgentProxy.ofType(StopAttachment.class));
        OperationInfo detach = volume.beginDetach();
        Delivery order = stop.await();
        String credential = Json.read(
                        FileTree.text(node.directory().resolve("node.json")).getBytes(UTF_8), JsonNode.class)
                .path("credential")
                .asText();

        // An answer in the node's name, for a stop that it never saw.
        new AgentClient(cluster.server().url(), credential)
                .answer(new AgentProtocol.Result(
                        order.id(),
                        order.order().volumeId(),
                        order.order().epoch(),
                        new Outcome.Stopped(true, List.of()),
                        null,
                        null));
        cluster.succeed(detach);
        Await.until(
                "the stray processes to be listed",
                () -> cluster.info(node).differences().stream()
                        .anyMatch(difference -> difference.kind().equals("stray-processes")));
        assertThat(frontend.isAlive()).isTrue();
        stop.release();

        frontend.awaitEnd();
        assertThat(volume.operations(OperationKind.RECONCILE)).isNotEmpty();
    }

    private static Path directoryOf(Volume volume, Node node) {
        return volume.file(volume.replicaOn(node)).getParent();
    }

    private Path asideOf(Path directory) {
        return aside.resolveSibling(directory.getFileName());
    }

    private static void move(Path from, Path to) {
        Unchecked.run(() -> Files.move(from, to));
    }
}
