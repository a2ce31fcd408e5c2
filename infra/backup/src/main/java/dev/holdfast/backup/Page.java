package dev.holdfast.backup;

import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The hash and the pack of each block of one segment. A block of zeroes has neither. */
final class Page {
    static final int BLOCK_BYTES = 4 << 10;
    static final int BLOCKS = 16 << 10;
    static final long SEGMENT_BYTES = (long) BLOCKS * BLOCK_BYTES;

    private static final byte[] ZEROES = new byte[BLOCK_BYTES];

    private final @Nullable DataName[] packs = new DataName[BLOCKS];
    private final long[] hashes = new long[BLOCKS];

    static long position(int segment, int block) {
        return segment * SEGMENT_BYTES + (long) block * BLOCK_BYTES;
    }

    static int segments(Size volume) {
        return Math.toIntExact((volume.bytes() + SEGMENT_BYTES - 1) / SEGMENT_BYTES);
    }

    /** For up to a block. */
    static boolean isZero(byte[] bytes, int offset, int length) {
        return Arrays.equals(bytes, offset, offset + length, ZEROES, 0, length);
    }

    static Page fetch(Codec codec, VolumeId volume, DataName name) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(codec.fetch(name.in(volume)));
        DataName[] table = new DataName[in.getChar()];
        for (int i = 0; i < table.length; i++) {
            table[i] = DataName.read(in, DataName.Type.PACK, name.segment());
        }
        ByteBuffer hashes = in.duplicate().position(in.position() + BLOCKS * Character.BYTES);
        Page page = new Page();
        for (int block = 0; block < BLOCKS; block++) {
            int number = in.getChar();
            if (number > 0) {
                page.set(block, table[number - 1], hashes.getLong());
            }
        }
        return page;
    }

    byte[] encode() {
        Map<DataName, BitSet> used = blocksByPack();
        int stored = used.values().stream().mapToInt(BitSet::cardinality).sum();
        ByteBuffer out = ByteBuffer.allocate(
                Character.BYTES * (1 + BLOCKS) + used.size() * DataName.STORED_BYTES + stored * Long.BYTES);
        out.putChar((char) used.size());
        char[] numbers = new char[BLOCKS];
        char number = 0;
        for (Map.Entry<DataName, BitSet> pack : used.entrySet()) {
            pack.getKey().write(out);
            char own = ++number;
            pack.getValue().stream().forEach(block -> numbers[block] = own);
        }
        for (char each : numbers) {
            out.putChar(each);
        }
        for (int block = 0; block < BLOCKS; block++) {
            if (numbers[block] > 0) {
                out.putLong(hashes[block]);
            }
        }
        return out.array();
    }

    @Nullable
    DataName pack(int block) {
        return packs[block];
    }

    boolean holds(int block, long hash) {
        return packs[block] != null && hashes[block] == hash;
    }

    void set(int block, DataName pack, long hash) {
        packs[block] = pack;
        hashes[block] = hash;
    }

    /** Takes over a block that the other page has. */
    void copy(int block, Page other) {
        packs[block] = other.packs[block];
        hashes[block] = other.hashes[block];
    }

    void clear(int from, int to) {
        Arrays.fill(packs, from, to, null);
        Arrays.fill(hashes, from, to, 0);
    }

    Page copy() {
        Page copy = new Page();
        System.arraycopy(packs, 0, copy.packs, 0, BLOCKS);
        System.arraycopy(hashes, 0, copy.hashes, 0, BLOCKS);
        return copy;
    }

    boolean sameAs(Page other) {
        return Arrays.equals(hashes, other.hashes) && Arrays.equals(packs, other.packs);
    }

    /** In the order of their first blocks. */
    Map<DataName, BitSet> blocksByPack() {
        Map<DataName, BitSet> used = new LinkedHashMap<>();
        for (int block = 0; block < BLOCKS; ) {
            DataName pack = packs[block];
            int first = block++;
            while (block < BLOCKS && Objects.equals(packs[block], pack)) {
                block++;
            }
            if (pack != null) {
                used.computeIfAbsent(pack, unused -> new BitSet()).set(first, block);
            }
        }
        return used;
    }
}
