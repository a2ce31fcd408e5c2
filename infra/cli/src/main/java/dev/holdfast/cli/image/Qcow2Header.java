package dev.holdfast.cli.image;

import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * Reads the fixed part of a qcow2 header, as QEMU's docs/interop/qcow2 lays it out. QEMU opens a file that an image names
 * even to describe that image, so this comes before any call of {@code qemu-img}.
 */
final class Qcow2Header {
    private static final int MAGIC = 0x514649fb;
    private static final int VERSION = 4;
    private static final int BACKING_FILE_OFFSET = 8;
    private static final int CRYPT_METHOD = 32;
    static final int L1_ENTRIES = 36;
    static final int L1_OFFSET = 40;
    private static final int INCOMPATIBLE_FEATURES = 72;
    private static final int LENGTH = 104;
    private static final long CORRUPT = 1 << 1;
    private static final long EXTERNAL_DATA_FILE = 1 << 2;

    private Qcow2Header() {}

    static boolean begins(byte[] head) {
        return head.length >= Integer.BYTES && ByteBuffer.wrap(head).getInt() == MAGIC;
    }

    static long incompatibleFeatures(ByteBuffer header) {
        return header.getInt(VERSION) == 3 ? header.getLong(INCOMPATIBLE_FEATURES) : 0;
    }

    /** What stands against importing it, as the rest of a sentence about the file. */
    static Optional<String> objection(byte[] head, long fileBytes) {
        if (!begins(head)) {
            return Optional.of("does not begin as a qcow2 image does. If it is a raw image, give --format raw.");
        } else if (head.length < LENGTH) {
            return Optional.of(SourceImage.CUT_SHORT);
        }
        ByteBuffer header = ByteBuffer.wrap(head);
        int version = header.getInt(VERSION);
        long features = incompatibleFeatures(header);
        String flatten = "If you trust it, make one file of it with 'qemu-img convert -O qcow2'.";
        if (version != 2 && version != 3) {
            return Optional.of("is a qcow image of version " + version
                    + ", and only 2 and 3 are read. Convert it with 'qemu-img convert -O qcow2' first.");
        } else if (header.getLong(BACKING_FILE_OFFSET) != 0) {
            return Optional.of("names a backing file, which an import never opens. " + flatten);
        } else if ((features & EXTERNAL_DATA_FILE) != 0) {
            return Optional.of("names a data file, which an import never opens. " + flatten);
        } else if (header.getInt(CRYPT_METHOD) != 0) {
            return Optional.of("is encrypted. Decrypt it with 'qemu-img convert' first.");
        } else if ((features & CORRUPT) != 0) {
            return Optional.of("is marked as corrupt. " + SourceImage.REPAIR);
        }
        long tableBytes = Integer.toUnsignedLong(header.getInt(L1_ENTRIES)) * Long.BYTES;
        return header.getLong(L1_OFFSET) > fileBytes - tableBytes
                ? Optional.of(SourceImage.CUT_SHORT)
                : Optional.empty();
    }
}
