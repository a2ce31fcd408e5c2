package dev.holdfast.backup;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Where a backup is restored to. Reads and writes use all that remains of their buffer. Calls come from several threads, one at a time. */
public interface Image extends Closeable {
    void read(long offset, ByteBuffer into) throws IOException;

    void write(long offset, ByteBuffer bytes) throws IOException;

    void zero(long offset, long length) throws IOException;

    void flush() throws IOException;
}
