package dev.holdfast.backup;

import dev.holdfast.backup.TargetException.Kind;
import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Reads one backup, and checks each block against its hash before the image gets it. */
final class BackupReader {
    private static final int COMPARED_BYTES = 1 << 20;

    private final Session session;
    private final Codec codec;
    private final BackupRef ref;
    private final Pin pin;
    private final @Nullable Image image;
    private final Queue<WriteBuffer> spare = new ConcurrentLinkedQueue<>();
    private final Damage damage;
    private Size size = Size.ZERO;

    /** Without an image, it only checks. */
    BackupReader(Session session, Codec codec, BackupRef ref, Pin pin, @Nullable Image image) {
        this.session = session;
        this.codec = codec;
        this.ref = ref;
        this.pin = pin;
        this.image = image;
        damage = new Damage(session, ref.volumeId());
    }

    void read(@Nullable BackupId held, Progress progress) throws IOException {
        pin.keep();
        boolean marked = requireListed().has(Markers.Role.DAMAGED, ref.id());
        try (Workers workers = new Workers(session)) {
            BackupDescriptor descriptor = BackupDescriptor.fetch(codec, ref);
            size = descriptor.backup().sizeBytes();
            Index index = descriptor.fetchIndex(codec);
            Optional<Index> before = held == null ? Optional.of(new Index()) : indexOf(held);
            for (int segment = 0; segment < Page.segments(size); segment++) {
                DataName name = index.pages().get(segment);
                if (before.isEmpty()
                        || !Objects.equals(name, before.get().pages().get(segment))) {
                    readSegment(segment, name == null ? new Page() : fetchPage(name), held != null, workers, progress);
                }
            }
            workers.finish();
            damage.requireNone();
        } catch (TargetException e) {
            if (e.kind() == Kind.DAMAGED) {
                requireListed();
                markDamage(e);
            }
            throw e;
        }
        if (image != null) {
            image.flush();
        }
        if (marked && held == null) {
            unmark();
        }
        progress.at(size, size);
    }

    private Markers requireListed() throws IOException {
        Markers markers = Markers.list(session.store(), ref.volumeId());
        if (!markers.lists(ref.id())) {
            throw TargetException.noBackup(session.url(), ref.id());
        }
        return markers;
    }

    private Page fetchPage(DataName name) throws IOException {
        try {
            return Page.fetch(codec, ref.volumeId(), name);
        } catch (TargetException e) {
            note(name, e);
            return new Page();
        }
    }

    /** A check goes on, to find all of the damage. */
    private void note(DataName object, TargetException failure) throws TargetException {
        damage.note(object, failure);
        if (image != null) {
            throw failure;
        }
    }

    private void markDamage(TargetException found) {
        try {
            damage.mark(codec);
        } catch (IOException e) {
            found.addSuppressed(e);
        }
    }

    /** Somebody has put the damaged objects back. */
    private void unmark() throws IOException {
        try {
            session.store().delete(Markers.damaged(ref));
        } catch (TargetException e) {
            if (e.kind() != Kind.REFUSED) {
                throw e;
            }
        }
    }

    private Optional<Index> indexOf(BackupId held) throws IOException {
        try {
            return Optional.of(BackupDescriptor.fetch(codec, new BackupRef(ref.volumeId(), held))
                    .fetchIndex(codec));
        } catch (TargetException e) {
            if (e.kind() != Kind.DAMAGED) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private void readSegment(int segment, Page page, boolean compare, Workers workers, Progress progress)
            throws IOException {
        pin.keep();
        progress.at(new Size(Page.position(segment, 0)), size);
        BitSet same = compare && image != null ? compare(image, segment, page) : new BitSet();
        for (Map.Entry<DataName, BitSet> pack : page.blocksByPack().entrySet()) {
            BitSet wanted = pack.getValue();
            int first = wanted.nextSetBit(0);
            wanted.andNot(same);
            if (!wanted.isEmpty()) {
                pin.keep();
                progress.at(new Size(Page.position(segment, first)), size);
                workers.submit(own -> {
                    try {
                        readPack(own, pack.getKey(), page, wanted);
                    } catch (TargetException e) {
                        note(pack.getKey(), e);
                    }
                });
            }
        }
    }

    /** Returns the stored blocks that the image has already, and zeroes those that are not stored. */
    private BitSet compare(Image held, int segment, Page page) throws IOException {
        BitSet same = new BitSet();
        BitSet stale = new BitSet();
        byte[] bytes = new byte[COMPARED_BYTES];
        for (int block = 0; block < Page.BLOCKS && Page.position(segment, block) < size.bytes(); block++) {
            long position = Page.position(segment, block);
            int offset = (int) (position % COMPARED_BYTES);
            if (offset == 0) {
                int length = within(position, COMPARED_BYTES);
                Arrays.fill(bytes, length, COMPARED_BYTES, (byte) 0);
                synchronized (held) {
                    held.read(position, ByteBuffer.wrap(bytes, 0, length));
                }
            }
            if (page.pack(block) == null) {
                stale.set(block, !Page.isZero(bytes, offset, Page.BLOCK_BYTES));
            } else {
                same.set(block, page.holds(block, codec.hash(position, bytes, offset)));
            }
        }
        for (int from = stale.nextSetBit(0); from >= 0; from = stale.nextSetBit(stale.nextClearBit(from))) {
            long position = Page.position(segment, from);
            synchronized (held) {
                held.zero(position, within(position, (stale.nextClearBit(from) - from) * Page.BLOCK_BYTES));
            }
        }
        return same;
    }

    private void readPack(Codec own, DataName pack, Page page, BitSet wanted) throws IOException {
        String name = pack.in(ref.volumeId());
        WriteBuffer buffer =
                image == null ? null : Objects.requireNonNullElseGet(spare.poll(), () -> new WriteBuffer(image));
        Pack.fetch(own, name, (blocks, bytes) -> {
            for (int from = 0; from < blocks.length; ) {
                int to = from;
                while (to < blocks.length && wanted.get(blocks[to]) && blocks[to] - blocks[from] == to - from) {
                    long hash = own.hash(Page.position(pack.segment(), blocks[to]), bytes, to * Page.BLOCK_BYTES);
                    if (!page.holds(blocks[to], hash)) {
                        throw TargetException.damaged(
                                session.url(), name, "holds a block that does not match its hash");
                    }
                    wanted.clear(blocks[to++]);
                }
                if (to > from && buffer != null) {
                    long position = Page.position(pack.segment(), blocks[from]);
                    int length = within(position, (to - from) * Page.BLOCK_BYTES);
                    buffer.write(position, bytes, from * Page.BLOCK_BYTES, length);
                }
                from = Math.max(to, from + 1);
            }
        });
        if (buffer != null) {
            buffer.drain();
            spare.add(buffer);
        }
        if (!wanted.isEmpty()) {
            throw TargetException.damaged(session.url(), name, "lacks blocks that the backup " + ref.id() + " needs");
        }
    }

    private int within(long position, int length) {
        return (int) Math.min(length, size.bytes() - position);
    }
}
