package system.kubernetes;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import system.harness.Await;

/** Overwrites a file page by page, and never syncs, until a write fails. */
final class FileWriter {
    private static final int PAGE = 4096;
    private static final long PACE_NANOS = 200_000;

    private final byte[] accepted = MountCases.bytes(0);
    private final Thread thread;

    FileWriter(Path file) throws IOException {
        FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        channel.write(ByteBuffer.wrap(accepted));
        thread = new Thread(() -> write(channel));
        thread.setDaemon(true);
        thread.start();
    }

    /** What the file holds if every write that succeeded was kept. */
    byte[] awaitError() {
        Await.until("a write to fail", () -> !thread.isAlive());
        return accepted;
    }

    private void write(FileChannel channel) {
        Random random = new Random(1);
        byte[] page = new byte[PAGE];
        try (channel) {
            for (int offset = 0; ; offset = (offset + PAGE) % accepted.length) {
                random.nextBytes(page);
                channel.write(ByteBuffer.wrap(page), offset);
                System.arraycopy(page, 0, accepted, offset, PAGE);
                LockSupport.parkNanos(PACE_NANOS);
            }
        } catch (IOException e) {
            // That is its end.
        }
    }
}
