package system.failures;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.value.Size;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import system.harness.Cluster;
import system.harness.Ledger;
import system.harness.LongRun;
import system.harness.Node;
import system.harness.SmallDisk;
import system.harness.VerifyingWriter;
import system.harness.Volume;
import system.snapshots.Content;

/** A storage node loses all that it has not synced, including writes that its replicas had acknowledged. */
final class PowerCutIT {
    private static final Size SIZE = Size.mebibytes(16);

    @AutoClose
    private final Cluster cluster = Cluster.ofNodes(2).start();

    private SmallDisk disk;
    private Node node;

    @BeforeEach
    void joinANodeWithADiskOfItsOwn() {
        assumeTrue(SmallDisk.isPossible());
        disk = SmallDisk.sparse(cluster.sandbox(), cluster.sandbox().root().resolve("node-3"), Size.gibibytes(1));
        node = cluster.join();
    }

    @Test
    void plainToolsStillReadTheLayersAboveADeletedSnapshot() {
        Volume volume = cluster.createVolume("data", SIZE, 3);
        Content content = new Content(volume);
        volume.attach(cluster.node(1));
        List<String> names = List.of("a", "b", "c");
        for (String name : names) {
            content.io("write -P %d %dM 2M".formatted(names.indexOf(name) + 1, names.indexOf(name)));
            content.snapshot(name);
        }
        String last = content.onReplicas("c");

        content.delete("a");
        node.powerOff();
        disk.cutPower();
        disk.mountAgain();
        node.start();

        volume.awaitHealthy();
        assertThat(volume.holders()).contains(node);
        assertThat(volume.operations(OperationKind.REBUILD)).isEmpty();
        assertThat(content.onReplicas("c")).isEqualTo(last);
    }

    @Test
    @LongRun
    void itsReplicasCatchUpWhetherOrNotItsProcessesLivedToSeeAnError() {
        List<Volume> volumes = List.of(cluster.createVolume("one", SIZE, 3), cluster.createVolume("two", SIZE, 3));
        volumes.forEach(volume -> volume.attach(cluster.node(1)));

        for (boolean seesErrors : List.of(false, true)) {
            List<Ledger> ledgers = volumes.stream()
                    .map(volume -> Ledger.filled(volume.uri(), SIZE))
                    .toList();
            try (VerifyingWriter one =
                            VerifyingWriter.start(volumes.get(0).uri(), ledgers.get(0), Duration.ofMillis(1));
                    VerifyingWriter two =
                            VerifyingWriter.start(volumes.get(1).uri(), ledgers.get(1), Duration.ofMillis(1))) {
                one.awaitProgress();
                if (!seesErrors) {
                    node.powerOff();
                }
                disk.cutPower();
                volumes.forEach(volume -> volume.awaitDropped(node));
                two.awaitProgress();
                node.powerOff();
                disk.mountAgain();
                node.start();
                volumes.forEach(Volume::awaitHealthy);
            }
            for (Volume volume : volumes) {
                volume.assertReplicasHold(ledgers.get(volumes.indexOf(volume)), 3);
                volume.assertReplicasIdentical();
                assertThat(volume.operations(OperationKind.REBUILD)).isEmpty();
            }
        }
    }
}
