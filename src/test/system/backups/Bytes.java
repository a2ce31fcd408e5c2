package system.backups;

import dev.holdfast.backup.BackupSource;
import dev.holdfast.backup.Image;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;

/** A small volume in memory, as a backup's source and as a restore's image. */
@SuppressWarnings("ArrayRecordComponent")
public record Bytes(byte[] all) implements BackupSource, Image {
    public static byte[] random(int length, long seed) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    @Override
    public boolean mayDiffer(int chunk) {
        return true;
    }

    @Override
    public boolean read(int chunk, byte[] into) {
        reread(chunk, into);
        return true;
    }

    @Override
    public void reread(int chunk, byte[] into) {
        System.arraycopy(all, chunk * CHUNK_BYTES, into, 0, CHUNK_BYTES);
    }

    @Override
    public int nextData(int chunk) {
        return chunk;
    }

    @Override
    public void confirm() {}

    @Override
    public void read(long offset, ByteBuffer into) {
        into.put(all, (int) offset, into.remaining());
    }

    @Override
    public void write(long offset, ByteBuffer bytes) {
        bytes.get(all, (int) offset, bytes.remaining());
    }

    @Override
    public void zero(long offset, long length) {
        Arrays.fill(all, (int) offset, (int) (offset + length), (byte) 0);
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
