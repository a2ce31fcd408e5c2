package dev.holdfast.backup;

import dev.holdfast.backup.TargetException.Kind;
import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.VolumeId;
import java.io.IOException;
import java.time.Instant;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Deletes the data objects that nothing protected leads to, and rewrites packs without their dead blocks. */
final class Sweep {
    /** A pack is rewritten when more than one in so many of its blocks is dead. */
    private static final int TOLERATED = 10;

    private final Session session;
    private final VolumeId volume;
    private final Protection protection;
    private final Instant deadline;
    private final AtomicLong freed;
    private final Map<Integer, Set<DataName>> needed = new HashMap<>();
    private final Queue<Pack> spare = new ConcurrentLinkedQueue<>();
    private final AtomicReference<@Nullable TargetException> damage = new AtomicReference<>();
    private volatile boolean finished = true;

    Sweep(Session session, VolumeId volume, Protection protection, Instant deadline, AtomicLong freed) {
        this.session = session;
        this.volume = volume;
        this.protection = protection;
        this.deadline = deadline;
        this.freed = freed;
    }

    /** Returns false if it ran out of room or time. */
    boolean run(Inventory candidates) throws IOException {
        try (Codec codec = session.codec();
                Workers workers = new Workers(session)) {
            for (BackupId id : protection.kept()) {
                BackupDescriptor descriptor = BackupDescriptor.fetch(codec, new BackupRef(volume, id));
                need(descriptor.indexName());
                descriptor.fetchIndex(codec).pages().values().forEach(this::need);
            }
            for (Map.Entry<Store.Entry, DataName> file : candidates.temporary().entrySet()) {
                if (!protection.running().contains(file.getValue().owner())) {
                    delete(file.getKey().name(), file.getKey().size());
                }
            }
            for (int segment : candidates.segments()) {
                sweep(segment, candidates.in(segment), codec, workers);
            }
            workers.finish();
        }
        TargetException found = damage.get();
        if (found != null) {
            throw found;
        }
        return finished;
    }

    private void need(DataName name) {
        needed.computeIfAbsent(name.segment(), unused -> new LinkedHashSet<>()).add(name);
    }

    private void sweep(int segment, Map<DataName, Integer> sizes, Codec codec, Workers workers) throws IOException {
        Set<DataName> named = needed.getOrDefault(segment, Set.of());
        Map<DataName, BitSet> live = new HashMap<>();
        try {
            for (DataName name : named) {
                if (name.type() == DataName.Type.PAGE) {
                    Page.fetch(codec, volume, name)
                            .blocksByPack()
                            .forEach((pack, blocks) -> live.computeIfAbsent(pack, unused -> new BitSet())
                                    .or(blocks));
                }
            }
        } catch (TargetException e) {
            if (e.kind() != Kind.DAMAGED) {
                throw e;
            }
            // Any of the segment's packs may be needed.
            damage.compareAndSet(null, e);
            return;
        }
        for (Map.Entry<DataName, Integer> object : sizes.entrySet()) {
            DataName name = object.getKey();
            int size = object.getValue();
            boolean marksLivePack =
                    name.type() == DataName.Type.DAMAGED && live.containsKey(name.as(DataName.Type.PACK));
            if (named.contains(name) || marksLivePack || protection.running().contains(name.owner())) {
                continue;
            }
            BitSet blocks = live.get(name);
            if (blocks == null) {
                workers.submit(unused -> delete(name.in(volume), size));
            } else if ((Pack.blocksIn(size) - blocks.cardinality()) * TOLERATED > Pack.blocksIn(size)) {
                workers.submit(own -> compact(own, name.in(volume), size, blocks));
            }
        }
    }

    private void delete(String name, long size) throws IOException {
        if (inTime()) {
            session.store().delete(name);
            freed.addAndGet(size);
        }
    }

    /** Pages name only the pack, so a reader can use the old object or the new. */
    private void compact(Codec codec, String name, int size, BitSet live) throws IOException {
        Pack pack = Objects.requireNonNullElseGet(spare.poll(), Pack::new);
        try {
            Pack.fetch(codec, name, (blocks, bytes) -> {
                for (int i = 0; i < blocks.length; i++) {
                    if (live.get(blocks[i])) {
                        pack.add(blocks[i], bytes, i * Page.BLOCK_BYTES);
                    }
                }
            });
            if (pack.count() > 0 && inTime()) {
                Buffer sealed = pack.seal(codec, name);
                spare.add(pack);
                session.store().put(name, sealed);
                freed.addAndGet(Math.max(0, size - sealed.length()));
            }
        } catch (TargetException e) {
            // A pack that is damaged stays as it is, and one that is missing takes no space.
            if (e.kind() == Kind.FULL) {
                finished = false;
            } else if (e.kind() != Kind.DAMAGED) {
                throw e;
            }
        }
    }

    private boolean inTime() {
        if (session.clock().instant().isAfter(deadline)) {
            finished = false;
            return false;
        }
        return true;
    }
}
