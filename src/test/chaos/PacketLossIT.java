package chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.holdfast.commands.value.Size;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.VerifyingWriter;
import system.harness.Volume;

/** An attached node that is cut off from every replica. The test runs its own {@code main} in a network namespace. */
final class PacketLossIT {
    private static final Size SIZE = Size.mebibytes(4);

    @Test
    void ioWaitsWhileThePacketsOfAllReplicasAreDroppedAndGoesOnWithNoErrorAndNoCopy() {
        assumeTrue(Isolation.find().isPresent(), "Partitions need iproute2, and either root or user namespaces.");
        assertThat(Isolation.find().orElseThrow().run(PacketLossIT.class, List.of()))
                .isZero();
    }

    public static void main(String... arguments) {
        try (Network network = new Network();
                Cluster cluster = network.carry(Cluster.ofNodes(1)).start()) {
            List<Volume> volumes = Stream.of("first", "second")
                    .map(name -> cluster.createVolume(name, SIZE, 1))
                    .toList();
            Node client = cluster.join();
            List<Ledger> ledgers = volumes.stream()
                    .map(volume -> Ledger.filled(volume.attach(client), SIZE))
                    .toList();
            Network.Link link = new Network.Link(
                    network.host(client.name()), network.host(cluster.node(1).name()));

            try (VerifyingWriter first = VerifyingWriter.start(volumes.get(0).uri(), ledgers.get(0));
                    VerifyingWriter second =
                            VerifyingWriter.start(volumes.get(1).uri(), ledgers.get(1))) {
                for (boolean engineDies : List.of(false, true)) {
                    network.cut(link);
                    if (engineDies) {
                        client.engine().orElseThrow().kill();
                    }
                    Await.until(
                            "the writers to have waited for 10 s",
                            () -> Stream.of(first, second)
                                    .allMatch(writer -> writer.currentPause().toSeconds() >= 10));
                    network.mend(link);
                    first.awaitProgress();
                    second.awaitProgress();
                }
            }

            IntStream.range(0, 2).forEach(index -> volumes.get(index).assertReplicasHold(ledgers.get(index), 1));
            assertThat(volumes)
                    .allMatch(volume -> volume.events("volume.faulted").isEmpty());
        }
    }
}
