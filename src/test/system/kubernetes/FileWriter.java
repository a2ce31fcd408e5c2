package system.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import system.harness.Await;

/** Overwrites the first mebibyte of a file or a device page by page, until a write fails or it is stopped. */
public final class FileWriter {
    private static final int PAGE = 4096;
    private static final long PACE_NANOS = 200_000;
    private static final long SYNCED_PACE_NANOS = 10_000_000;

    private final byte[] accepted = MountCases.bytes(0);
    private final AtomicLong pages = new AtomicLong();
    private final Thread thread;
    private volatile boolean stopped;
    private volatile IOException error;

    /** It never syncs. */
    FileWriter(Path file) throws IOException {
        this(FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE), PACE_NANOS);
    }

    private FileWriter(FileChannel channel, long paceNanos) throws IOException {
        channel.write(ByteBuffer.wrap(accepted));
        thread = new Thread(() -> write(channel, paceNanos));
        thread.setDaemon(true);
        thread.start();
    }

    /** Each of its writes reaches the volume. */
    public static FileWriter syncing(Path file) throws IOException {
        return new FileWriter(
                FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE, StandardOpenOption.DSYNC),
                SYNCED_PACE_NANOS);
    }

    /** What the file holds if every write that succeeded was kept. */
    byte[] awaitError() {
        Await.until("a write to fail", () -> !thread.isAlive());
        return accepted;
    }

    /** Sees it write once more, and returns what the file has to hold. No write may have failed. */
    public byte[] finish() {
        long before = pages.get();
        Await.until("more writes", () -> pages.get() > before + 1 || !thread.isAlive());
        stopped = true;
        Await.until("the writer to stop", () -> !thread.isAlive());
        assertThat(error).isNull();
        return accepted;
    }

    private void write(FileChannel channel, long paceNanos) {
        Random random = new Random(1);
        byte[] page = new byte[PAGE];
        try (channel) {
            for (int offset = 0; !stopped; offset = (offset + PAGE) % accepted.length) {
                random.nextBytes(page);
                channel.write(ByteBuffer.wrap(page), offset);
                System.arraycopy(page, 0, accepted, offset, PAGE);
                pages.incrementAndGet();
                LockSupport.parkNanos(paceNanos);
            }
        } catch (IOException e) {
            error = e;
        }
    }
}
