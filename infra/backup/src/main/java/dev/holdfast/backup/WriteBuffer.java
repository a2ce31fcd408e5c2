package dev.holdfast.backup;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Joins one thread's adjacent writes, since QEMU allocates and waits once for each write, whatever its size. */
final class WriteBuffer {
    private static final int BYTES = 1 << 20;

    private final ByteBuffer gathered = ByteBuffer.allocateDirect(BYTES);
    private final Image image;
    private long start;

    WriteBuffer(Image image) {
        this.image = image;
    }

    void write(long position, byte[] bytes, int offset, int length) throws IOException {
        if (position != start + gathered.position() || length > gathered.remaining()) {
            drain();
            start = position;
        }
        gathered.put(bytes, offset, length);
    }

    void drain() throws IOException {
        if (gathered.flip().hasRemaining()) {
            synchronized (image) {
                image.write(start, gathered);
            }
        }
        gathered.clear();
    }
}
