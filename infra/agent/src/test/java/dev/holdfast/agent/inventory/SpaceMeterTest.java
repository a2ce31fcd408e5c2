package dev.holdfast.agent.inventory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.agent.qemu.Qcow2;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.host.file.DurableFile;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class SpaceMeterTest {
    private static final ReplicaId REPLICA = ReplicaId.next(new Ids(new Random(1)));

    @TempDir
    Path disk;

    private final List<List<Path>> calls = new ArrayList<>();

    private SpaceMeter meter(Duration settling) {
        return new SpaceMeter(
                layers -> {
                    calls.add(List.copyOf(layers));
                    return Qcow2.usage(layers);
                },
                settling);
    }

    private Path layer(String name, int mebibytes) throws IOException {
        byte[] bytes = new byte[mebibytes << 20];
        new Random(1).nextBytes(bytes);
        Path file = Files.write(disk.resolve(name), bytes);
        DurableFile.sync(file);
        return file;
    }

    private static Map<ReplicaId, SpaceMeter.Layers> replicaOf(List<SnapshotId> snapshots, Path... layers) {
        return Map.of(REPLICA, new SpaceMeter.Layers(List.of(layers), snapshots));
    }

    private static long mebibytes(SpaceMeter meter, Path... layers) {
        return meter.measure(replicaOf(List.of(), layers)).get(0).usedBytes().bytes() >> 20;
    }

    @Test
    void layersAreSummedAndOnlyThoseThatChangedAreMeasuredAgain() throws IOException {
        Path snapshot = layer("snapshot", 1);
        Path top = layer("top", 3);
        SpaceMeter meter = meter(Duration.ZERO);
        assertThat(mebibytes(meter, snapshot, top)).isEqualTo(4);
        assertThat(mebibytes(meter, snapshot, top)).isEqualTo(4);
        assertThat(calls).hasSize(1);

        // As after a discard: the same length, with a hole in it.
        FileTime before = Files.getLastModifiedTime(top);
        try (RandomAccessFile file = new RandomAccessFile(top.toFile(), "rw")) {
            file.setLength(1 << 20);
            file.setLength(3 << 20);
        }
        Files.setLastModifiedTime(top, FileTime.from(before.toInstant().plusSeconds(1)));

        assertThat(mebibytes(meter, snapshot, top)).isEqualTo(2);
        assertThat(calls).hasSize(2).last().isEqualTo(List.of(top));
    }

    @Test
    void snapshotsAreReportedWithoutTheTopLayerOnceTheirFilesHaveSettled() throws IOException {
        Map<ReplicaId, SpaceMeter.Layers> replica =
                replicaOf(List.of(SnapshotId.next(new Ids(new Random(1)))), layer("snapshot", 1), layer("top", 3));

        assertThat(meter(Duration.ofHours(1)).measure(replica).get(0).snapshots())
                .isNull();
        assertThat(meter(Duration.ZERO)
                                .measure(replica)
                                .get(0)
                                .snapshots()
                                .sizeBytes()
                                .bytes()
                        >> 20)
                .isOne();
    }

    @Test
    void aLayerThatChangedLatelyIsMeasuredEachTime() throws IOException {
        Path top = layer("top", 1);
        SpaceMeter meter = meter(Duration.ofHours(1));

        mebibytes(meter, top);
        mebibytes(meter, top);

        assertThat(calls).hasSize(2);
    }

    @Test
    void aReplicaThatCannotBeMeasuredWholeIsLeftOut() throws IOException {
        assertThat(meter(Duration.ZERO).measure(replicaOf(List.of(), layer("top", 1), disk.resolve("gone"))))
                .isEmpty();
    }
}
