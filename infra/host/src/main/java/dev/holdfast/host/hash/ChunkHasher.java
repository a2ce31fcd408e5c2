package dev.holdfast.host.hash;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;

/**
 * Hashes one chunk of a volume at a time, to the first 64 bits of its SHA-256. A CRC would not do: a page that ends with its own CRC
 * leaves the same remainder whatever it holds, so a lost write of such a page would pass.
 */
public final class ChunkHasher {
    /** One cluster, so that no byte of a layer is read twice, however many snapshots show it. */
    public static final int CHUNK_BYTES = 64 << 10;

    public static final long ZEROES = 0;
    /** The chunk could not be read, or no hash is stored for it. */
    public static final long UNKNOWN = 1;

    private static final byte[] NOTHING = new byte[CHUNK_BYTES];

    private final MessageDigest digest;

    public ChunkHasher() {
        try {
            digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The chunk at the end of a volume is filled up with zeroes, as it is once the volume has grown. */
    public long hash(byte[] chunk) {
        if (Arrays.equals(chunk, 0, chunk.length, NOTHING, 0, chunk.length)) {
            return ZEROES;
        }
        long hash = ByteBuffer.wrap(digest.digest(chunk)).getLong();
        return hash == ZEROES || hash == UNKNOWN ? ~hash : hash;
    }
}
