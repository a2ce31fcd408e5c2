package dev.holdfast.backup;

import java.io.IOException;

/** The bytes of a snapshot. One thread makes all the calls. */
public interface BackupSource {
    int CHUNK_BYTES = 64 << 10;

    /** Whether the chunk may differ from the base. It is not asked without a base. */
    boolean mayDiffer(int chunk) throws IOException;

    /** Is called in ascending order, and at most once for a chunk. For a hole it returns false and leaves {@code into} alone. */
    boolean read(int chunk, byte[] into) throws IOException;

    /** Reads any chunk. The bytes are used only where they match the parent's hashes. */
    void reread(int chunk, byte[] into) throws IOException;

    /** The first chunk from this one on that may differ from the base, or without a base may be no hole; or else {@link Integer#MAX_VALUE}. */
    int nextData(int chunk) throws IOException;

    /** Is called when all is stored and before the backup is listed. It throws if the bytes were wrong. */
    void confirm() throws IOException;
}
