package dev.holdfast.backup;

import dev.holdfast.backup.TargetException.Kind;
import dev.holdfast.commands.id.VolumeId;
import java.io.IOException;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Stores the blocks of one segment that neither the parent nor an earlier attempt has, and then its page. */
final class SegmentWriter {
    /** A restore makes a request for each pack. */
    static final int MAX_PACKS = 48;

    /** A pack is nearly dead to a page that uses less than one in so many of its blocks. */
    private static final int NEARLY_DEAD = 4;

    private final Codec codec;
    private final Uploads uploads;
    private final VolumeId volume;
    private final int segment;
    private final Map<DataName, Integer> present;
    private final Page resumed = new Page();
    private final Map<DataName, Page> resumedPages = new LinkedHashMap<>();
    private Page page = new Page();
    private @Nullable Filling filling;
    private int changed;

    private record Filling(DataName name, Pack pack) {}

    /** {@code present} has the sizes of the segment's objects. */
    SegmentWriter(Codec codec, Uploads uploads, int segment, Map<DataName, Integer> present) {
        this.codec = codec;
        this.uploads = uploads;
        this.segment = segment;
        this.present = present;
        volume = uploads.ref().volumeId();
    }

    /** Returns the segment's page, unless it is all zeroes. */
    @Nullable
    DataName write(@Nullable DataName parentName, Scan scan) throws IOException {
        Page parent = new Page();
        if (parentName != null) {
            parent = scan.hasBase()
                    ? Page.fetch(codec, volume, parentName)
                    : soundPage(parentName).orElse(parent);
        }
        resume();
        if (scan.hasBase()) {
            page = parent.copy();
            page.clear(scan.blocksOf(segment), Page.BLOCKS);
        }
        while (scan.hasNextIn(segment)) {
            int first = scan.chunk() % Scan.CHUNKS_IN_SEGMENT * Scan.BLOCKS_IN_CHUNK;
            page.clear(first, first + Scan.BLOCKS_IN_CHUNK);
            if (scan.read()) {
                compare(first, scan.bytes(), parent);
            }
        }
        if (page.blocksByPack().isEmpty()) {
            return null;
        } else if (page.sameAs(parent)) {
            return parentName;
        }
        fold(scan);
        send();
        for (Map.Entry<DataName, Page> earlier : resumedPages.entrySet()) {
            if (earlier.getValue().sameAs(page)) {
                return earlier.getKey();
            }
        }
        return uploads.store(DataName.Type.PAGE, segment, page.encode());
    }

    private void compare(int first, byte[] chunk, Page parent) throws IOException {
        for (int i = 0; i < Scan.BLOCKS_IN_CHUNK; i++) {
            int block = first + i;
            int offset = i * Page.BLOCK_BYTES;
            if (!Page.isZero(chunk, offset, Page.BLOCK_BYTES)) {
                long hash = codec.hash(Page.position(segment, block), chunk, offset);
                if (parent.holds(block, hash) && present.containsKey(parent.pack(block))) {
                    page.copy(block, parent);
                } else {
                    changed++;
                    store(block, hash, chunk, offset);
                }
            }
        }
    }

    private void store(int block, long hash, byte[] bytes, int offset) throws IOException {
        if (resumed.holds(block, hash)) {
            page.copy(block, resumed);
            return;
        }
        if (filling == null) {
            filling = new Filling(uploads.name(DataName.Type.PACK, segment), uploads.emptyPack());
        }
        filling.pack().add(block, bytes, offset);
        page.set(block, filling.name(), hash);
        if (filling.pack().count() == Pack.MAX_BLOCKS) {
            send();
        }
    }

    private void send() throws IOException {
        if (filling != null) {
            uploads.store(filling.name(), filling.pack());
            filling = null;
        }
    }

    /** Stores the blocks of the least used older packs again, so that a restore need not fetch those packs. */
    private void fold(Scan scan) throws IOException {
        Map<DataName, BitSet> used = page.blocksByPack();
        int surplus = used.size() - MAX_PACKS + (filling == null ? 1 : 0);
        int budget = changed / 2;
        BitSet blocks = new BitSet();
        List<Map.Entry<DataName, BitSet>> smallestFirst = used.entrySet().stream()
                .filter(pack -> !isOwn(pack.getKey()))
                .sorted(Comparator.comparingInt(pack -> pack.getValue().cardinality()))
                .toList();
        for (Map.Entry<DataName, BitSet> pack : smallestFirst) {
            int live = pack.getValue().cardinality();
            int stored = Pack.blocksIn(present.getOrDefault(pack.getKey(), 0));
            if (surplus > 0 || (live <= budget && live * NEARLY_DEAD < stored)) {
                blocks.or(pack.getValue());
                budget -= live;
                surplus--;
            }
        }
        int chunk = -1;
        for (int block = blocks.nextSetBit(0); block >= 0; block = blocks.nextSetBit(block + 1)) {
            if (block / Scan.BLOCKS_IN_CHUNK != chunk) {
                chunk = block / Scan.BLOCKS_IN_CHUNK;
                scan.reread(segment * Scan.CHUNKS_IN_SEGMENT + chunk);
            }
            int offset = block % Scan.BLOCKS_IN_CHUNK * Page.BLOCK_BYTES;
            long hash = codec.hash(Page.position(segment, block), scan.bytes(), offset);
            if (page.holds(block, hash)) {
                store(block, hash, scan.bytes(), offset);
            }
        }
    }

    /** Learns what earlier attempts have stored: from their pages, and from the packs that no page names yet. */
    private void resume() throws IOException {
        Set<DataName> unknown = new LinkedHashSet<>();
        for (Map.Entry<DataName, Integer> object : present.entrySet()) {
            DataName name = object.getKey();
            if (isOwn(name)) {
                uploads.count(object.getValue());
                if (name.type() == DataName.Type.PACK) {
                    unknown.add(name);
                } else if (name.type() == DataName.Type.PAGE) {
                    soundPage(name).ifPresent(found -> resumedPages.put(name, found));
                }
            }
        }
        for (Page earlier : resumedPages.values()) {
            earlier.blocksByPack().forEach((pack, blocks) -> {
                if (isOwn(pack) && present.containsKey(pack)) {
                    unknown.remove(pack);
                    blocks.stream().forEach(block -> resumed.copy(block, earlier));
                }
            });
        }
        for (DataName pack : unknown) {
            resumeFrom(pack);
        }
    }

    private void resumeFrom(DataName pack) throws IOException {
        Map<Integer, Long> hashes = new HashMap<>();
        try {
            Pack.fetch(codec, pack.in(volume), (blocks, bytes) -> {
                for (int i = 0; i < blocks.length; i++) {
                    hashes.put(blocks[i], codec.hash(Page.position(segment, blocks[i]), bytes, i * Page.BLOCK_BYTES));
                }
            });
            hashes.forEach((block, hash) -> resumed.set(block, pack, hash));
        } catch (TargetException e) {
            if (e.kind() != Kind.DAMAGED) {
                throw e;
            }
        }
    }

    private Optional<Page> soundPage(DataName name) throws IOException {
        try {
            return Optional.of(Page.fetch(codec, volume, name));
        } catch (TargetException e) {
            if (e.kind() != Kind.DAMAGED) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private boolean isOwn(DataName name) {
        return name.owner().equals(uploads.ref().id());
    }
}
