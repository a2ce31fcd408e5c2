package system.servers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.value.Size;
import java.util.LinkedHashMap;
import java.util.Map;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Ledger;
import system.harness.Volume;

/** Attached volumes whose rebuilds are in the middle of their copies, and stay there until they are let go. */
record Rebuilds(Cluster cluster, Map<Volume, Ledger> ledgers) {
    private static final Size SIZE = Size.mebibytes(96);

    static Rebuilds begin(Cluster cluster, int count) {
        cluster.set("rebuildMiBPerSecond", 1);
        Map<Volume, Ledger> ledgers = new LinkedHashMap<>();
        for (int i = 0; i < count; i++) {
            Volume volume = cluster.createVolume("copied-" + i, SIZE, 1);
            ledgers.put(volume, Ledger.filled(volume.attach(volume.holders().get(0)), SIZE));
            volume.setReplicaCount(2);
        }
        ledgers.keySet().forEach(Volume::awaitMidCopy);
        return new Rebuilds(cluster, ledgers);
    }

    void finish() {
        Await.answered("lifting the limit", () -> cluster.set("rebuildMiBPerSecond", 0));
        ledgers.keySet().forEach(Volume::awaitHealthy);
    }

    void assertEachCopiedOnce() {
        ledgers.forEach((volume, ledger) -> {
            assertThat(volume.operations(OperationKind.REBUILD))
                    .map(cluster::awaitEnd)
                    .extracting(OperationInfo::state)
                    .containsExactly(OperationState.SUCCEEDED);
            ledger.assertIntact(volume.uri());
            volume.assertReplicasIdentical();
        });
    }
}
