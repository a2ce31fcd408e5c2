package system.incidents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.api.http.DetachRequest;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.order.Order.CreateReplica;
import dev.holdfast.commands.order.Order.StopAttachment;
import dev.holdfast.commands.order.Order.WithdrawExport;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.VolumeState;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.harness.AgentProxy;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.Hold;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.PlainHttp;
import system.harness.SharedCluster;
import system.harness.Unchecked;
import system.harness.VerifyingWriter;
import system.harness.Volume;

/** Incidents in which a request is repeated, or a request, an order or a result comes late. */
public final class LateMessagesCases {
    private static final Size SIZE = Size.mebibytes(8);
    private static final String BODY = "{\"size\": \"8Mi\", \"replicaCount\": 2}";

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.TWO_SMALL_NODES;

    private final Cluster cluster = SHARED.get();
    private final AgentProxy proxy = cluster.proxy();
    private final PlainHttp http = cluster.server().http();

    /** Incident 3. */
    @Test
    void zfsLocalpv576ARetryJoinsASlowCreateAndNeverMovesAReadyVolumeBack() {
        Volume volume = cluster.volume("slow");
        Hold slow = proxy.holdOrders(AgentProxy.ofType(CreateReplica.class));
        PlainHttp.Answer first = http.send("PUT", "/v1/volumes/slow?wait=100ms", BODY);
        List<Delivery> orders = slow.await(2);
        PlainHttp.Answer retry = http.send("PUT", "/v1/volumes/slow?wait=100ms", BODY);

        assertThat(List.of(first.status(), retry.status())).containsOnly(202);
        assertThat(retry.at("/operation/id")).isEqualTo(first.at("/operation/id"));

        slow.release();
        volume.awaitHealthy();
        long events = cluster.server().database().eventCount();
        PlainHttp.Answer late = http.send("PUT", "/v1/volumes/slow?wait=30s", BODY);
        orders.forEach(proxy::repeatResult);

        assertThat(late.status()).isEqualTo(200);
        assertThat(late.at("/operation/id")).isEqualTo(first.at("/operation/id"));
        assertThat(volume.info().state()).isEqualTo(VolumeState.DETACHED);
        assertThat(cluster.server().database().eventCount()).isEqualTo(events);
    }

    /** Incident 3. */
    @Test
    void zfsLocalpv576StorageThatAlreadyExistsIsAdoptedAndReported() {
        Hold lost = proxy.holdResults(AgentProxy.ofType(CreateReplica.class));
        Volume volume = cluster.volume("adopted");
        OperationInfo create = volume.beginCreate(SIZE, 2);
        lost.await(2);
        List<Object> files = fileKeys(volume);
        cluster.nodes().forEach(Node::kill);
        lost.drop();
        assertThat(volume.beginCreate(SIZE, 2).id()).isEqualTo(create.id());

        cluster.revive();

        cluster.succeed(create);
        assertThat(fileKeys(volume)).hasSize(2).isEqualTo(files);
    }

    @Test
    void lvmLocalpv76ADeleteDuringACreateWhoseReplyWasLostLeavesNothing() {
        Hold lost = proxy.holdResults(AgentProxy.ofType(CreateReplica.class));
        Volume volume = cluster.volume("short-lived");
        OperationInfo create = volume.beginCreate(SIZE, 2);
        List<Delivery> orders = lost.await(2);

        volume.delete();
        lost.release();

        assertThat(orders).map(proxy::deliverLate).allMatch(Outcome.Failed.class::isInstance);
        assertThat(cluster.awaitEnd(create).state()).isEqualTo(OperationState.COMPENSATED);
        assertThat(volume.exists()).isFalse();
        assertThat(cluster.nodes()).flatMap(Node::replicas).isEmpty();
    }

    @Test
    void mayastor1747ALateDetachEndsOnlyTheAttachmentItWasMadeFor() {
        Volume volume = cluster.createVolume("data", SIZE, 2);
        volume.attach(cluster.node(1));
        AttachmentId old = volume.info().attachment().id();
        Hold seen = proxy.holdOrders(
                delivery -> delivery.order() instanceof StopAttachment || delivery.order() instanceof WithdrawExport);
        volume.beginDetach();
        seen.await();
        String uri = volume.move(cluster.node(1));
        List<Delivery> late = seen.await(1);

        try (VerifyingWriter writer = VerifyingWriter.start(uri, new Ledger(SIZE))) {
            seen.release();
            late.forEach(proxy::deliverLate);
            cluster.succeed(cluster.api().detach(volume.name(), new DetachRequest(old), Cluster.WAIT));
            writer.awaitProgress();
        }

        assertThat(volume.info().state()).isEqualTo(VolumeState.ATTACHED);
        assertThat(volume.uri()).isEqualTo(uri);
    }

    @Test
    void kubernetes53692ADetachThatTimesOutStaysDetachingAndTheNextAttachIsFresh() {
        Volume volume = cluster.createVolume("data", SIZE, 2);
        Ledger ledger = Ledger.filled(volume.attach(cluster.node(1)), SIZE);
        AttachmentId old = volume.info().attachment().id();
        Hold slow = proxy.holdOrders(AgentProxy.ofType(StopAttachment.class));

        assertThat(http.send("POST", "/v1/volumes/data/detach?wait=200ms", "").status())
                .isEqualTo(202);
        slow.await();

        assertThat(volume.info().state()).isEqualTo(VolumeState.DETACHING);
        assertThat(Cluster.refusalOf(() -> volume.beginAttach(cluster.node(1)))).isEqualTo("volume-busy");

        slow.release();
        volume.await("to detach", info -> info.state() == VolumeState.DETACHED);
        ledger.assertIntact(volume.attach(cluster.node(1)));
        assertThat(volume.info().attachment().id()).isNotEqualTo(old);
    }

    private static List<Object> fileKeys(Volume volume) {
        return volume.info().replicas().stream()
                .map(volume::file)
                .<Object>map(file -> Unchecked.get(() -> Files.readAttributes(file, "unix:ino,lastModifiedTime")))
                .toList();
    }
}
