package dev.holdfast.cli.image;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * Tells whether the bytes that a file still has of a compressed cluster are all of it. QEMU reads zeros past a file's end, and those
 * often decompress without an error, into other data.
 */
final class CompressedCluster {
    private static final int ZSTD_MAGIC = 0xFD2FB528;
    private static final int RUN_LENGTH_BLOCK = 1;

    private CompressedCluster() {}

    static boolean isWholeDeflate(byte[] bytes, int clusterBytes) {
        Inflater inflater = new Inflater(true);
        try {
            inflater.setInput(bytes);
            return inflater.inflate(new byte[clusterBytes]) == clusterBytes;
        } catch (DataFormatException e) {
            return false;
        } finally {
            inflater.end();
        }
    }

    /** A frame states the length of each of its parts (RFC 8878, section 3.1.1), so it need not be decompressed. */
    static boolean isWholeZstd(byte[] bytes) {
        ByteBuffer frame = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        int at = Integer.BYTES + 1;
        if (bytes.length < at || frame.getInt(0) != ZSTD_MAGIC) {
            return false;
        }
        int descriptor = Byte.toUnsignedInt(bytes[Integer.BYTES]);
        int singleSegment = (descriptor >> 5) & 1;
        int windowBytes = 1 - singleSegment;
        int dictionaryBytes = (1 << (descriptor & 3)) >> 1;
        int sizeBytes = (descriptor >> 6) == 0 ? singleSegment : 1 << (descriptor >> 6);
        int checksumBytes = descriptor & 4;
        at += windowBytes + dictionaryBytes + sizeBytes;
        while (at + 3 <= bytes.length) {
            int block = Short.toUnsignedInt(frame.getShort(at)) | (Byte.toUnsignedInt(bytes[at + 2]) << 16);
            at += 3 + (((block >> 1) & 3) == RUN_LENGTH_BLOCK ? 1 : block >> 3);
            if ((block & 1) != 0) {
                return at + checksumBytes <= bytes.length;
            }
        }
        return false;
    }
}
