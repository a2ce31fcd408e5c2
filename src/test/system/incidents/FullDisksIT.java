package system.incidents;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeState;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Ledger;
import system.harness.NbdClient;
import system.harness.Node;
import system.harness.Program;
import system.harness.Volume;

/** Each node has a small file system of its own, in a private mount namespace, which needs no privilege. */
final class FullDisksIT {
    private static final Size WRITTEN = Size.mebibytes(4);
    private static final int NO_SPACE = 28;
    private static final long FRESH_OFFSET = Size.mebibytes(16).bytes();
    private static final int FRESH_BYTES = 1 << 20;

    /** The data directory is the argument after {@code --data-dir}. */
    private static final String MOUNT = """
            for word; do [ "$last" = --data-dir ] && directory=$word; last=$word; done
            mkdir -p "$directory" && mount -t tmpfs -o size=48m small "$directory" && exec "$@"
            """;

    @AutoClose
    private final Cluster cluster = Cluster.ofNodes(2)
            .agentPrefix(node -> List.of("unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, "sh"))
            .start();

    @Test
    void longhorn10718WritesFailWithNoSpaceReadsWorkAndWritesResumeOnceThereIsRoom() throws IOException {
        Volume volume = cluster.createVolume("data", Size.mebibytes(32), 2);
        Volume spare = cluster.createVolume("spare", Size.mebibytes(1), 2);
        String uri = attach(volume);
        Ledger ledger = Ledger.filled(uri, WRITTEN);
        cluster.nodes().forEach(this::fill);

        assertThatThrownBy(() -> writeFreshBlocks(uri)).hasMessageContaining("error " + NO_SPACE);

        ledger.assertIntact(uri);
        assertThat(volume.info().state()).isEqualTo(VolumeState.ATTACHED);
        assertThat(volume.replicas(ReplicaState.IN_SYNC)).hasSize(2);
        assertThatThrownBy(() -> cluster.createVolume("more", Size.mebibytes(1), 1))
                .hasMessageContaining("minFreePercent");
        spare.delete();

        cluster.nodes().forEach(node -> FileTree.delete(filler(node)));
        writeFreshBlocks(uri);
        ledger.assertIntact(uri);
        assertThat(volume.info().health()).isEqualTo(Health.HEALTHY);

        cluster.set("rebuildsPerNode", 0);
        volume.detach();
        assertThat(volume.info().replicas()).hasSize(2).noneMatch(VolumeInfo.ReplicaInfo::resyncing);
    }

    @Test
    void whenOnlyOneDiskIsFullItsReplicaIsDroppedWithNoClientError() throws IOException {
        Volume volume = cluster.createVolume("data", Size.mebibytes(32), 2);
        String uri = attach(volume);
        Ledger ledger = Ledger.filled(uri, WRITTEN);
        fill(cluster.node(1));

        writeFreshBlocks(uri);

        assertThat(volume.holders()).containsExactly(cluster.node(2));
        assertThat(volume.events("replica.failed").get(0).data().path("cause").asText())
                .isEqualTo("io-error");
        ledger.assertIntact(uri);
    }

    private static void writeFreshBlocks(String uri) throws IOException {
        byte[] ones = new byte[FRESH_BYTES];
        Arrays.fill(ones, (byte) 1);
        try (NbdClient client = NbdClient.open(uri)) {
            client.write(FRESH_OFFSET, ByteBuffer.wrap(ones));
            client.flush();
            assertThat(client.read(FRESH_OFFSET, FRESH_BYTES)).isEqualTo(ByteBuffer.wrap(ones));
        }
    }

    private void fill(Node node) {
        Program dd =
                cluster.sandbox().start(List.of("dd", "if=/dev/zero", "of=" + filler(node), "bs=4k", "count=20000"));
        assertThat(dd.awaitExit()).as("dd runs out of space").isNotZero();
    }

    private static Path filler(Node node) {
        return Path.of(rootOf(node) + node.directory(), "filler");
    }

    private String attach(Volume volume) {
        return volume.attach(cluster.node(1)).replace("socket=", "socket=" + rootOf(cluster.node(1)));
    }

    /** The way into the node's mount namespace. */
    private static String rootOf(Node node) {
        return "/proc/" + node.agent().value() + "/root";
    }
}
