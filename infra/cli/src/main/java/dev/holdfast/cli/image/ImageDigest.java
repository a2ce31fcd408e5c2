package dev.holdfast.cli.image;

import static dev.holdfast.host.hash.ChunkHasher.CHUNK_BYTES;

import dev.holdfast.cli.program.Context;
import dev.holdfast.host.hash.ChunkDigest;
import dev.holdfast.host.hash.ChunkHasher;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Hashes an exported image as the nodes hash a snapshot. It reads only the image's data, which must not be compressed. */
final class ImageDigest {
    private final RandomAccessFile file;
    private final ChunkHasher hasher = new ChunkHasher();
    private final ChunkDigest digest = new ChunkDigest();
    private final byte[] bytes = new byte[CHUNK_BYTES];
    private int chunk;

    private ImageDigest(RandomAccessFile file) {
        this.file = file;
    }

    static String of(Context context, Path image, ImageFormat format) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(image.toFile(), "r")) {
            ImageDigest sum = new ImageDigest(file);
            QemuImg.Ending ending = QemuImg.run(
                    context,
                    List.of("map", "--output=json", "-f", format.driver(), image.toString()),
                    line -> Extent.onLine(line).ifPresent(sum::read));
            if (ending.status() != 0) {
                throw new IOException(ending.complaint());
            }
            sum.endChunk();
            return sum.digest.value();
        }
    }

    private void read(Extent extent) {
        try {
            file.seek(extent.offset());
            long end = extent.start() + extent.length();
            for (long at = extent.start(); at < end; ) {
                if (at / CHUNK_BYTES != chunk) {
                    endChunk();
                    chunk = (int) (at / CHUNK_BYTES);
                }
                int within = (int) (at % CHUNK_BYTES);
                int length = (int) Math.min(CHUNK_BYTES - within, end - at);
                file.readFully(bytes, within, length);
                at += length;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void endChunk() {
        digest.add(chunk, hasher.hash(bytes));
        Arrays.fill(bytes, (byte) 0);
    }
}
