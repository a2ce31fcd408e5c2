package dev.holdfast.backup;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Blocks of one segment, on their way into an object. */
final class Pack {
    static final int MAX_BLOCKS = 1024;

    private final char[] numbers = new char[MAX_BLOCKS];
    private final Buffer data = new Buffer();
    private int count;

    /** Takes some of a pack's blocks, which lie in a row in {@code bytes}. */
    interface Visitor {
        void visit(int[] blocks, byte[] bytes) throws IOException;
    }

    /** A pack is padded so that its size tells how many blocks it has now. A listing then shows which packs are worth rewriting. */
    static int blocksIn(long objectBytes) {
        return Math.floorMod(objectBytes - 1, MAX_BLOCKS) + 1;
    }

    private static int padding(int blocks, int unpadded) {
        return Math.floorMod(blocks - unpadded, MAX_BLOCKS);
    }

    static void fetch(Codec codec, String name, Visitor visitor) throws IOException {
        Codec.Opening opening = codec.open(name);
        byte[] frame = new byte[Codec.FRAME_BYTES];
        int[] table = new int[opening.next(frame) / Character.BYTES];
        ByteBuffer in = ByteBuffer.wrap(frame);
        Arrays.setAll(table, unused -> in.getChar());
        for (int at = 0; at < table.length; ) {
            int blocks = opening.next(frame) / Page.BLOCK_BYTES;
            visitor.visit(Arrays.copyOfRange(table, at, at + blocks), frame);
            at += blocks;
        }
        opening.requirePadding(padding(table.length, opening.position()));
    }

    void add(int block, byte[] bytes, int offset) {
        data.resize((count + 1) * Page.BLOCK_BYTES);
        System.arraycopy(bytes, offset, data.array(), count * Page.BLOCK_BYTES, Page.BLOCK_BYTES);
        numbers[count++] = (char) block;
    }

    int count() {
        return count;
    }

    /** Leaves this pack empty. */
    Buffer seal(Codec codec, String name) {
        ByteBuffer table = ByteBuffer.allocate(count * Character.BYTES);
        table.asCharBuffer().put(numbers, 0, count);
        Codec.Sealing sealing = codec.begin(name);
        sealing.frame(table.array(), 0, table.capacity(), false);
        Buffer object = sealing.finish(data.array(), count * Page.BLOCK_BYTES);
        int end = object.length();
        object.resize(end + padding(count, end));
        Arrays.fill(object.array(), end, object.length(), (byte) 0);
        count = 0;
        return object;
    }
}
