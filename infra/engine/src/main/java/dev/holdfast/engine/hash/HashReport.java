package dev.holdfast.engine.hash;

import dev.holdfast.commands.value.ByteRange;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * The head of what a replica's node serves to the engine in a round of a scrub. The entries of {@link ChunkRow}s follow it, by rising chunk.
 *
 * @param hashedBytes what was read from the replica's files for it
 * @param checksum that of the entries, since the report lies on the very disk that is in question
 */
public record HashReport(
        int round, int views, int chunkBytes, ByteRange range, long hashedBytes, int entryBytes, int checksum) {
    /** The size of the export. */
    public static final int BYTES = 4 << 20;

    public static final int HEAD_BYTES = 48;
    /** A round ends with the batch that gets it past this. That is about 8 GiB of data. */
    public static final int ENOUGH_ENTRY_BYTES = ChunkRow.ENTRY_BYTES << 17;

    private static final int SUMMED_BYTES = HEAD_BYTES - Integer.BYTES;

    /** Empty if it is damaged. */
    public static Optional<HashReport> parse(ByteBuffer head) {
        if (head.limit() < HEAD_BYTES || head.getInt(SUMMED_BYTES) != checksumOf(head.slice(0, SUMMED_BYTES))) {
            return Optional.empty();
        }
        ByteBuffer in = head.slice(0, SUMMED_BYTES);
        return Optional.of(new HashReport(
                in.getInt(),
                in.getInt(),
                in.getInt(),
                new ByteRange(in.getLong(), in.getLong()),
                in.getLong(),
                in.getInt(),
                in.getInt()));
    }

    public static int checksumOf(ByteBuffer bytes) {
        CRC32C sum = new CRC32C();
        sum.update(bytes.duplicate());
        return (int) sum.getValue();
    }

    public ByteBuffer toBytes() {
        ByteBuffer head = ByteBuffer.allocate(HEAD_BYTES)
                .putInt(round)
                .putInt(views)
                .putInt(chunkBytes)
                .putLong(range.offset())
                .putLong(range.length())
                .putLong(hashedBytes)
                .putInt(entryBytes)
                .putInt(checksum);
        return head.putInt(checksumOf(head.slice(0, SUMMED_BYTES))).flip();
    }

    public boolean describes(ByteBuffer entries) {
        return entries.remaining() == entryBytes && checksumOf(entries) == checksum;
    }
}
