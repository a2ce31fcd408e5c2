package dev.holdfast.host.mount;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is taken for room in ext4, against what the real programs make of it. */
final class FileSystemResizerTest {
    @TempDir
    Path directory;

    /** Sizes in KiB, on both sides of where a group ends: every 8Mi in a small file system, and every 128Mi in a large one. */
    @ParameterizedTest
    @CsvSource({
        "2048, 4096, true",
        "16384, 16385, false",
        "16384, 16600, true",
        "16384, 24700, true",
        "16384, 2097152, true",
        "1048576, 1049600, false",
        "1049600, 1053000, true",
        "1048576, 1180000, true",
        "1100000, 1101024, true"
    })
    void thereIsRoomOnlyUntilResize2fsHasTakenWhatItCan(long madeKib, long grownKib, boolean room) throws IOException {
        assumeTrue(
                MountTools.attempt("sh", "-c", "command -v resize2fs").status() == 0, "resize2fs is not on the PATH.");
        Path image = directory.resolve("image");
        resize(image, madeKib);
        MountTools.run(FileSystemType.EXT4.formatting(image).toArray());
        assertThat(hasRoom(image, madeKib)).isFalse();
        String before = blocks(image);

        resize(image, grownKib);
        assertThat(hasRoom(image, grownKib)).isEqualTo(room);
        MountTools.run("resize2fs", image);

        assertThat(!blocks(image).equals(before)).as("grown from %s", before).isEqualTo(room);
        assertThat(hasRoom(image, grownKib)).isFalse();
    }

    private static boolean hasRoom(Path image, long kib) throws IOException {
        return FileSystemResizer.hasRoom(image, new Size(kib << 10), FileSystemType.EXT4);
    }

    private static String blocks(Path image) {
        return MountTools.run("dumpe2fs", "-h", image)
                .lines()
                .filter(line -> line.startsWith("Block count"))
                .findFirst()
                .orElseThrow();
    }

    private static void resize(Path image, long kib) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(image.toFile(), "rw")) {
            file.setLength(kib << 10);
        }
    }
}
