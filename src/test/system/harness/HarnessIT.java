package system.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The checks that the other tests rely on can fail. */
@LongRun
final class HarnessIT {
    @RegisterExtension
    static final SharedCluster SHARED = new SharedCluster(Cluster.ofNodes(2));

    private final Cluster cluster = SHARED.get();

    @Test
    void theLedgerNoticesAnOverwrittenBlockAndALostWrite() throws IOException {
        String uri = cluster.createVolume("data", Size.mebibytes(1), 2).attach(cluster.node(1));
        Ledger ledger = Ledger.filled(uri, Size.mebibytes(1));
        try (VerifyingWriter writer = VerifyingWriter.start(uri, ledger)) {
            writer.awaitProgress();
        }
        ledger.assertIntact(uri);

        try (NbdClient client = NbdClient.open(uri)) {
            client.write(0, client.read(4096, 4096));
            client.write(8192, ByteBuffer.allocate(4096));
        }

        assertThat(ledger.lostFlushedWrites(uri))
                .satisfiesExactly(
                        first -> assertThat(first).contains("block 0", "never written"),
                        second -> assertThat(second).contains("block 2", "version 0"));
    }

    @Test
    void replicasThatDifferAreNoticed() {
        Volume volume = cluster.createVolume("data", Size.mebibytes(1), 2);
        volume.assertReplicasIdentical();

        cluster.sandbox()
                .run(
                        "qemu-io",
                        "-c",
                        "write -P 7 0 512",
                        volume.file(volume.info().replicas().get(0)));

        assertThatThrownBy(volume::assertReplicasIdentical).hasMessageContaining("mismatch");
    }

    @Test
    void aLeftoverFileIsALeak() throws IOException {
        Volume volume = cluster.createVolume("data", Size.mebibytes(1), 2);
        volume.attach(cluster.node(1));
        cluster.awaitNoLeaks();

        Path stray = Files.createDirectory(cluster.node(1).replicas().get(0).resolveSibling("stray"));

        assertThat(Leaks.in(cluster)).singleElement().asString().contains("node-1's replicas", "stray");
        FileTree.delete(stray);
    }
}
