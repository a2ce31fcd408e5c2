package dev.holdfast.agent.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.agent.qemu.Qcow2;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.backup.BackupSource;
import dev.holdfast.commands.scrub.ContentDigest;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.control.Call;
import dev.holdfast.engine.control.Reply;
import dev.holdfast.engine.hash.SnapshotDigest;
import dev.holdfast.engine.scan.HashBatch;
import dev.holdfast.engine.scan.SnapshotFiles;
import dev.holdfast.host.process.ProgramRunner;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The reader of a backup against QEMU, and against the replicas' check. */
final class LayerSourceTest {
    private static final int CHUNK = BackupSource.CHUNK_BYTES;
    private static final int LAYERS = 3;

    @Property(tries = 12, seed = "1", shrinking = net.jqwik.api.ShrinkingMode.OFF)
    void theBaseAndWhatIsReadMakeTheSnapshotAndHaveTheChecksDigest(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Path directory = Files.createTempDirectory("layers");
        try {
            List<String> layers = new ArrayList<>();
            int size = 1 << 20;
            for (int index = 0; index < LAYERS; index++) {
                size += random.nextInt(2) * 25 * 4096;
                layers.add(layer(directory, index, size, random));
            }
            int base = random.nextInt(-1, LAYERS);
            ContentDigest digest = check(layers, base, new Size(size));
            byte[] image = Arrays.copyOf(base < 0 ? new byte[0] : read(layers.get(base)), size + CHUNK);
            apply(layers, base, digest, image);
            assertThat(Arrays.copyOf(image, size)).isEqualTo(read(layers.get(LAYERS - 1)));

            if (base < LAYERS - 1) {
                run("qemu-io", "-c", "write -P 255 512 512", layers.get(LAYERS - 1));
                assertThatThrownBy(() -> apply(layers, base, digest, image))
                        .isInstanceOf(LayerSource.DiffersException.class);
            }
        } finally {
            Directories.remove(directory);
        }
    }

    /** Few patterns, so that some writes change nothing. */
    private static String layer(Path directory, int index, int size, Random random) throws IOException {
        Path file = directory.resolve(index + ".qcow2");
        if (index == 0) {
            Qcow2.create(file, new Size(size));
        } else {
            Qcow2.createOver(file, new Size(size), (index - 1) + ".qcow2");
        }
        List<String> command = new ArrayList<>(List.of("qemu-io", "-t", "unsafe", "-d", "unmap", file.toString()));
        for (int write = 0; write < 6; write++) {
            int length = List.of(4096, CHUNK, 3 * CHUNK).get(random.nextInt(3));
            int offset = Math.min(size - length, random.nextInt(size / length + 1) * length);
            command.addAll(List.of(
                    "-c",
                    List.of("write -P 0", "write -P 1", "write -P 2", "write -z", "discard")
                                    .get(random.nextInt(5)) + " " + offset + " " + length));
        }
        run(command.toArray(String[]::new));
        return file.toString();
    }

    private static ContentDigest check(List<String> layers, int base, Size size) {
        Integer since = base < 0 ? null : base;
        List<Call.HashedSnapshot> snapshots = IntStream.range(0, LAYERS)
                .mapToObj(layer -> new Call.HashedSnapshot(layer, layers.get(layer) + ".hashes"))
                .toList();
        Reply.Hashed hashed = (Reply.Hashed)
                HashBatch.run(new Call.Hash(layers, snapshots, size, Size.ZERO, Size.gibibytes(1), since));
        SnapshotDigest digest = new SnapshotDigest(LAYERS, since);
        digest.add(ByteBuffer.wrap(Base64.getDecoder().decode(hashed.entries())));
        return new ContentDigest(size, digest.outcome().digest());
    }

    private static void apply(List<String> layers, int base, ContentDigest digest, byte[] image) throws IOException {
        try (SnapshotFiles files = new SnapshotFiles(layers, base)) {
            LayerSource source = new LayerSource(files, digest);
            for (int chunk = source.nextData(0); chunk != Integer.MAX_VALUE; chunk = source.nextData(chunk + 1)) {
                byte[] bytes = new byte[CHUNK];
                source.read(chunk, bytes);
                System.arraycopy(bytes, 0, image, chunk * CHUNK, CHUNK);
            }
            source.confirm();
        }
    }

    private static byte[] read(String layer) throws IOException {
        run("qemu-img", "convert", "-O", "raw", layer, layer + ".raw");
        return Files.readAllBytes(Path.of(layer + ".raw"));
    }

    private static void run(String... command) throws IOException {
        new ProgramRunner(Duration.ofMinutes(1)).run(command).required();
    }
}
