package system.incidents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Order.CopyReplica;
import dev.holdfast.commands.order.Order.CreateReplica;
import dev.holdfast.commands.order.Order.ExportReplica;
import dev.holdfast.commands.order.Order.SpliceReplica;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Size;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import system.harness.AgentProxy;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.Hold;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.SharedCluster;
import system.harness.Unchecked;
import system.harness.VerifyingWriter;
import system.harness.Volume;

/** Incident 1 (longhorn 6217): a volume detaches during a rebuild, and a smaller volume's replica takes over the target's address. */
public final class StaleRebuildCases {
    private static final Size WRITTEN = Size.mebibytes(16);

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.TWO_ZONES;

    private final Cluster cluster = SHARED.get();

    /** Where in the rebuild the detach lands: before an order reaches its agent, or before its result reaches the server. */
    enum Landing {
        BEFORE_CREATE(CreateReplica.class, false),
        AFTER_CREATE(CreateReplica.class, true),
        BEFORE_EXPORT(ExportReplica.class, false),
        AFTER_EXPORT(ExportReplica.class, true),
        BEFORE_COPY(CopyReplica.class, false),
        AFTER_COPY(CopyReplica.class, true),
        BEFORE_SPLICE(SpliceReplica.class, false),
        AFTER_SPLICE(SpliceReplica.class, true);

        private final Class<? extends Order> order;
        private final boolean carriedOut;

        Landing(Class<? extends Order> order, boolean carriedOut) {
            this.order = order;
            this.carriedOut = carriedOut;
        }
    }

    private Volume large;
    private Node target;
    private Ledger ledger;

    @BeforeEach
    void attachAVolumeThatLacksAReplicaOnOneNode() {
        large = cluster.createVolume("large", Size.gibibytes(1), 2);
        target = large.bystander();
        ledger = Ledger.filled(large.attach(large.holders().get(0)), WRITTEN);
    }

    @ParameterizedTest
    @EnumSource
    void theRebuildIsCompensatedAndItsOrderTouchesNothingAtTheReusedAddress(Landing landing) {
        AgentProxy proxy = cluster.proxy();
        Predicate<Delivery> chosen = AgentProxy.ofType(landing.order);
        Hold hold = landing.carriedOut ? proxy.holdResults(chosen) : proxy.holdOrders(chosen);
        Delivery stale;
        try (VerifyingWriter writer = VerifyingWriter.start(large.uri(), ledger)) {
            large.setReplicaCount(3);
            stale = hold.await();
            writer.awaitProgress();
        }
        OperationInfo rebuild = large.awaitRunning(OperationKind.REBUILD);
        cluster.set("rebuildsPerNode", 0);

        large.detach();
        assertCompensatedByTheDetach(rebuild);

        hold.release();
        target.replicaServer().kill();
        Await.until("a new replica server", () -> target.replicaServer().isAlive());
        Volume small = cluster.createVolume("small", Size.mebibytes(512), 3);
        Ledger smallLedger = Ledger.filled(small.attach(target), WRITTEN);
        assertAddressIsReused(small, stale.order());
        Path neighbour = small.file(small.replicaOn(target));
        byte[] before = Unchecked.get(() -> Files.readAllBytes(neighbour));

        assertThat(proxy.deliverLate(stale))
                .isInstanceOfSatisfying(
                        Outcome.Failed.class,
                        failed -> assertThat(failed.code()).isEqualTo(FailureCode.STALE));

        assertThat(Arrays.mismatch(Unchecked.get(() -> Files.readAllBytes(neighbour)), before))
                .isEqualTo(-1);
        assertThat(target.replicas()).containsExactly(neighbour.getParent());
        smallLedger.assertIntact(small.uri());
        assertItHealsOnAnotherNode();
    }

    @Test
    void aDetachBeforeTheSlotIsReservedLeavesNoOrderToCreateAnything() throws SQLException {
        OperationInfo rebuild;
        try (Connection unused = cluster.server().database().holdSagas()) {
            large.setReplicaCount(3);
            rebuild = large.awaitRunning(OperationKind.REBUILD);
            large.beginDetach();
            large.setReplicaCount(2);
        }

        assertThat(assertCompensatedByTheDetach(rebuild).steps())
                .extracting(OperationInfo.StepInfo::name)
                .containsExactly(Step.FENCE_TARGET, Step.DELETE_REPLICAS);
    }

    @Test
    void aDetachInTheMiddleOfTheCopyIsCleanAndTheVolumeHealsElsewhere() {
        cluster.set("rebuildMiBPerSecond", 1);
        large.setReplicaCount(3);
        OperationInfo rebuild = large.awaitMidCopy();
        cluster.set("rebuildsPerNode", 0);

        large.detach();

        assertCompensatedByTheDetach(rebuild);
        assertThat(large.events("volume.detached").get(0).data().path("clean").asBoolean())
                .isTrue();
        cluster.set("rebuildMiBPerSecond", 0);
        assertItHealsOnAnotherNode();
    }

    private OperationInfo assertCompensatedByTheDetach(OperationInfo rebuild) {
        OperationInfo ended = cluster.awaitEnd(rebuild);
        List<EventInfo> detaches = large.events("volume.detach-requested");
        assertThat(ended.state()).isEqualTo(OperationState.COMPENSATED);
        assertThat(ended.reason().code()).isEqualTo(Reason.Code.OVERTAKEN);
        assertThat(ended.reason().eventId())
                .isEqualTo(detaches.get(detaches.size() - 1).id());
        assertThat(target.replicas()).isEmpty();
        assertThat(cluster.info(target).activeRebuilds()).isZero();
        assertThat(cluster.info(target).reservedBytes()).isEqualTo(Size.ZERO);
        return ended;
    }

    private void assertAddressIsReused(Volume small, Order stale) {
        Endpoint address = stale instanceof CopyReplica copy
                ? copy.target()
                : stale instanceof SpliceReplica splice ? splice.target() : null;
        if (address != null) {
            assertThat(small.events("internal.engine.replica-exported"))
                    .extracting(event -> event.data().at("/endpoint/port").asInt())
                    .contains(address.port());
        }
    }

    private void assertItHealsOnAnotherNode() {
        String uri = large.attach(target);
        cluster.set("rebuildsPerNode", 1);
        large.awaitHealthy();
        ledger.assertIntact(uri);
        large.detach();
        large.assertReplicasIdentical();
    }
}
