package system.failures;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Order.CopyReplica;
import dev.holdfast.commands.order.Order.CreateReplica;
import dev.holdfast.commands.order.Order.DeleteReplica;
import dev.holdfast.commands.order.Order.SpliceReplica;
import dev.holdfast.commands.order.Order.StartEngine;
import dev.holdfast.commands.order.Order.StopAttachment;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Size;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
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
import system.harness.VerifyingWriter;
import system.harness.Volume;

/** {@code kill -9} of the server, PostgreSQL or an agent fails no I/O, and every operation finishes afterwards. */
public final class CrashesCases {
    private static final Size SIZE = Size.mebibytes(8);

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.THREE_PROXIED_NODES;

    private final Cluster cluster = SHARED.get();
    private final AgentProxy proxy = cluster.proxy();

    enum Victim {
        SERVER,
        POSTGRES,
        AGENTS
    }

    /** One crash, with a volume stopped at every order of every operation, both before the order and before its result. */
    @ParameterizedTest
    @EnumSource
    void everyOperationFinishesFromEveryStep(Victim victim) {
        long before = cluster.server().database().eventCount();
        List<Paused> paused = new ArrayList<>();
        for (boolean carriedOut : List.of(false, true)) {
            paused.add(pause(carriedOut, CopyReplica.class, this::beginRebuild));
            paused.add(pause(carriedOut, SpliceReplica.class, this::beginRebuild));
        }
        // The steps with short deadlines come last, so that none runs out while the others are set up.
        for (boolean carriedOut : List.of(false, true)) {
            paused.add(pause(carriedOut, CreateReplica.class, volume -> volume.beginCreate(SIZE, 2)));
            paused.add(pause(
                    carriedOut, DeleteReplica.class, volume -> created(volume).beginDelete()));
            paused.add(pause(
                    carriedOut, StopAttachment.class, volume -> attached(volume).beginDetach()));
            paused.add(pause(
                    carriedOut, StartEngine.class, volume -> created(volume).beginAttach(cluster.node(1))));
        }

        crash(victim);
        paused.forEach(each -> each.hold().release());
        cluster.revive();

        paused.forEach(each -> cluster.succeed(each.operation()));
        writers.forEach((volume, writer) -> {
            writer.awaitProgress();
            writer.close();
            volume.assertReplicasIdentical();
        });
        if (victim != Victim.AGENTS) {
            assertThat(cluster.api().events(null))
                    .filteredOn(event -> event.position() > before)
                    .extracting(EventInfo::type)
                    .noneMatch(type -> type.contains("reachability"));
        }
    }

    @Test
    void ioHeldForTwoFailedReplicasOfThreeGoesOnWhenTheServerIsBack() {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        volume.attach(cluster.node(1));
        List<Node> failing = volume.holders().subList(1, 3);
        Ledger ledger = new Ledger(SIZE);
        try (VerifyingWriter writer = VerifyingWriter.start(volume.uri(), ledger)) {
            cluster.server().kill();
            writer.awaitProgress();
            failing.forEach(node -> node.replicaServer().kill());
            cluster.server().start();
            Await.until(
                    "both to be dropped", () -> volume.events("replica.failed").size() >= 2);
            writer.awaitProgress();
        }
        volume.awaitHealthy();
        volume.assertReplicasHold(ledger, 3);
    }

    private record Paused(OperationInfo operation, Hold hold) {}

    private final Map<Volume, VerifyingWriter> writers = new LinkedHashMap<>();

    private Paused pause(boolean carriedOut, Class<? extends Order> type, Function<Volume, OperationInfo> begin) {
        Volume volume = cluster.volume(type.getSimpleName() + (carriedOut ? "-after" : "-before"));
        Set<VolumeId> earlier =
                cluster.api().volumes().stream().map(VolumeInfo::id).collect(Collectors.toSet());
        AtomicReference<VolumeId> caught = new AtomicReference<>();
        Predicate<Delivery> chosen = delivery -> type.isInstance(delivery.order())
                && !earlier.contains(delivery.order().volumeId())
                && caught.updateAndGet(first -> first == null ? delivery.order().volumeId() : first)
                        .equals(delivery.order().volumeId());
        Hold hold = carriedOut ? proxy.holdResults(chosen) : proxy.holdOrders(chosen);
        OperationInfo operation = begin.apply(volume);
        hold.await();
        return new Paused(operation, hold);
    }

    private void crash(Victim victim) {
        switch (victim) {
            case SERVER -> cluster.server().kill();
            case POSTGRES -> cluster.server().postgres().orElseThrow().kill();
            case AGENTS -> cluster.nodes().forEach(Node::kill);
        }
        writers.values().forEach(VerifyingWriter::awaitProgress);
        cluster.server().start();
    }

    private Volume created(Volume volume) {
        cluster.succeed(volume.beginCreate(SIZE, 2));
        return volume;
    }

    private Volume attached(Volume volume) {
        created(volume).attach(cluster.node(1));
        return volume;
    }

    private OperationInfo beginRebuild(Volume volume) {
        writers.put(volume, VerifyingWriter.start(attached(volume).uri(), new Ledger(SIZE)));
        volume.setReplicaCount(3);
        return volume.awaitRunning(OperationKind.REBUILD);
    }
}
