package dev.holdfast.backup;

import dev.holdfast.commands.id.VolumeId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A backup's pages, by segment. A segment of zeroes has none. */
record Index(NavigableMap<Integer, DataName> pages) {
    Index() {
        this(new TreeMap<>());
    }

    static Index fetch(Codec codec, VolumeId volume, DataName name) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(codec.fetch(name.in(volume)));
        Index index = new Index();
        while (in.hasRemaining()) {
            int segment = in.getInt();
            index.pages.put(segment, DataName.read(in, DataName.Type.PAGE, segment));
        }
        return index;
    }

    byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(pages.size() * (Integer.BYTES + DataName.STORED_BYTES));
        pages.forEach((segment, page) -> page.write(out.putInt(segment)));
        return out.array();
    }
}
