package system.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/**
 * What has been written to a part of a volume, and so what a read may return. It outlives attachments.
 *
 * <p>Every write has a new version, and a block's bytes follow from the ledger, the block's number and the version.
 * So a read tells a lost write from a misplaced one, and from another volume's. One thread uses it at a time,
 * except for {@link #beginMoment}.
 */
public final class Ledger {
    private static final int BLOCK_BYTES = 4096;
    private static final int BLOCKS_PER_REQUEST = 256;
    private static final int EXTENT_BYTES = BLOCK_BYTES * BLOCKS_PER_REQUEST;

    private final long salt;
    private final long[] attempted;
    private final long[] acknowledged;
    private final long[] flushed;
    private final long strideBytes;
    private long lastVersion;

    /** For the start of a volume that is still all zeros. */
    public Ledger(Size span) {
        this(span, EXTENT_BYTES);
    }

    private Ledger(Size span, long strideBytes) {
        this(span, strideBytes, ThreadLocalRandom.current().nextLong());
    }

    private Ledger(Size span, long strideBytes, long salt) {
        this.salt = salt;
        this.strideBytes = strideBytes;
        int blocks = Math.toIntExact(span.bytes() / BLOCK_BYTES);
        attempted = new long[blocks];
        acknowledged = new long[blocks];
        flushed = new long[blocks];
    }

    /** Writes and flushes the first {@code span} of the volume. */
    public static Ledger filled(String uri, Size span) {
        return fill(uri, new Ledger(span));
    }

    /** Writes and flushes that many extents of 1 MiB, evenly spaced over the volume. */
    public static Ledger scattered(String uri, int extents, Size volume) {
        return fill(uri, new Ledger(Size.mebibytes(extents), volume.bytes() / EXTENT_BYTES / extents * EXTENT_BYTES));
    }

    private static Ledger fill(String uri, Ledger ledger) {
        Unchecked.run(() -> {
            try (NbdClient client = NbdClient.open(uri)) {
                for (int block = 0; block < ledger.blocks(); block += BLOCKS_PER_REQUEST) {
                    ledger.write(client, block, Math.min(BLOCKS_PER_REQUEST, ledger.blocks() - block));
                }
                ledger.flush(client);
            }
        });
        return ledger;
    }

    /** Requires every acknowledged write to be there, as it must be unless a stop was unclean. */
    public void assertIntact(String uri) {
        assertThat(compare(uri, acknowledged))
                .as("blocks that lost an acknowledged write")
                .isEmpty();
    }

    /** The blocks that lack a flushed write, which is all that is promised after an unclean stop. Later checks start from what was found. */
    public List<String> lostFlushedWrites(String uri) {
        return compare(uri, flushed);
    }

    /** A clean end of an attachment flushes every acknowledged write. After any other, no later flush covers them. */
    public synchronized void attachmentEnded(boolean clean) {
        System.arraycopy(clean ? acknowledged : flushed, 0, clean ? flushed : acknowledged, 0, blocks());
    }

    /**
     * For a snapshot or a clone, whose exact moment is unknown. Call this before asking for it, and the result once it is made.
     * That gives its ledger: every write that was flushed before, and none that was begun after.
     */
    public synchronized Supplier<Ledger> beginMoment() {
        Ledger then = new Ledger(new Size((long) blocks() * BLOCK_BYTES), strideBytes, salt);
        System.arraycopy(flushed, 0, then.flushed, 0, blocks());
        return () -> {
            synchronized (this) {
                System.arraycopy(attempted, 0, then.attempted, 0, blocks());
            }
            return then;
        };
    }

    public synchronized void revertTo(Ledger moment) {
        System.arraycopy(moment.flushed, 0, flushed, 0, blocks());
        System.arraycopy(moment.flushed, 0, acknowledged, 0, blocks());
        System.arraycopy(moment.attempted, 0, attempted, 0, blocks());
    }

    /** The blocks of a raw image that lack a flushed write, or hold one that the ledger does not know. */
    public List<String> wrongBlocksIn(Path image) {
        return Unchecked.get(() -> {
            List<String> wrong = new ArrayList<>();
            try (RandomAccessFile file = new RandomAccessFile(image.toFile(), "r")) {
                byte[] found = new byte[BLOCK_BYTES];
                for (int block = 0; block < blocks(); block++) {
                    file.seek(offset(block));
                    file.readFully(found);
                    check(block, ByteBuffer.wrap(found), flushed[block]).ifPresent(wrong::add);
                }
            }
            return wrong;
        });
    }

    /** Whether the ledger ever writes at this offset of the volume. */
    public boolean covers(long offset) {
        return offset % strideBytes < EXTENT_BYTES
                && offset / strideBytes * BLOCKS_PER_REQUEST + offset % strideBytes / BLOCK_BYTES < blocks();
    }

    int blocks() {
        return attempted.length;
    }

    void write(NbdClient client, int first, int count) throws IOException {
        long version = ++lastVersion;
        ByteBuffer data = ByteBuffer.allocate(count * BLOCK_BYTES);
        for (int block = first; block < first + count; block++) {
            data.put(content(block, version));
        }
        synchronized (this) {
            Arrays.fill(attempted, first, first + count, version);
        }
        client.write(offset(first), data.flip());
        Arrays.fill(acknowledged, first, first + count, version);
    }

    void flush(NbdClient client) throws IOException {
        client.flush();
        synchronized (this) {
            System.arraycopy(acknowledged, 0, flushed, 0, blocks());
        }
    }

    /** What is wrong with the block, if anything. */
    Optional<String> readBack(NbdClient client, int block) throws IOException {
        return check(block, client.read(offset(block), BLOCK_BYTES), acknowledged[block]);
    }

    private long offset(int block) {
        return block / BLOCKS_PER_REQUEST * strideBytes + (long) (block % BLOCKS_PER_REQUEST) * BLOCK_BYTES;
    }

    private List<String> compare(String uri, long[] oldest) {
        return Unchecked.get(() -> {
            List<String> wrong = new ArrayList<>();
            try (NbdClient client = NbdClient.open(uri)) {
                for (int first = 0; first < blocks(); first += BLOCKS_PER_REQUEST) {
                    int count = Math.min(BLOCKS_PER_REQUEST, blocks() - first);
                    ByteBuffer data = client.read(offset(first), count * BLOCK_BYTES);
                    for (int i = 0; i < count; i++) {
                        int block = first + i;
                        ByteBuffer found = data.slice(i * BLOCK_BYTES, BLOCK_BYTES);
                        check(block, found, oldest[block])
                                .ifPresentOrElse(
                                        wrong::add,
                                        () -> acknowledged[block] = Math.min(acknowledged[block], found.getLong(0)));
                    }
                }
            }
            return wrong;
        });
    }

    private Optional<String> check(int block, ByteBuffer found, long oldest) {
        long version = found.getLong(0);
        if (!found.equals(content(block, version))) {
            return Optional.of("block " + block + " holds bytes that were never written to it");
        }
        return version >= oldest && version <= attempted[block]
                ? Optional.empty()
                : Optional.of("block " + block + " has version " + version + " instead of " + oldest);
    }

    private ByteBuffer content(int block, long version) {
        ByteBuffer content = ByteBuffer.allocate(BLOCK_BYTES);
        if (version != 0) {
            SplittableRandom random = new SplittableRandom(salt + ((long) block << 32) + version);
            content.putLong(version);
            while (content.hasRemaining()) {
                content.putLong(random.nextLong());
            }
        }
        return content.rewind();
    }
}
