package dev.holdfast.backup;

import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.VolumeId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;

/** One listing of a volume's data objects. A TiB has a quarter of a million, so each is kept as three numbers. */
final class Inventory {
    private static final DataName.Type[] TYPES = DataName.Type.values();

    private final NavigableMap<Integer, ByteBuffer> segments = new TreeMap<>();
    private final List<BackupId> owners = new ArrayList<>();
    private final Map<BackupId, Integer> ownerNumbers = new HashMap<>();
    private final Map<Store.Entry, DataName> temporary = new LinkedHashMap<>();

    static Inventory list(Store store, VolumeId volume) throws IOException {
        Inventory inventory = new Inventory();
        String prefix = DataName.prefix(volume);
        store.list(prefix, entry -> {
            String name = entry.name().substring(prefix.length());
            if (name.endsWith(DirectoryStore.TEMPORARY)) {
                DataName.parse(name.replaceFirst("\\.\\w+\\.\\w+$", ""))
                        .ifPresent(meant -> inventory.temporary.put(entry, meant));
            } else {
                DataName.parse(name).ifPresent(parsed -> inventory.add(parsed, entry));
            }
        });
        return inventory;
    }

    private void add(DataName name, Store.Entry entry) {
        int owner = ownerNumbers.computeIfAbsent(name.owner(), id -> {
            owners.add(id);
            return owners.size() - 1;
        });
        ByteBuffer entries = segments.computeIfAbsent(name.segment(), unused -> ByteBuffer.allocate(0));
        if (!entries.hasRemaining()) {
            entries =
                    ByteBuffer.allocate(entries.capacity() + 8 * 3 * Long.BYTES).put(entries.flip());
            segments.put(name.segment(), entries);
        }
        entries.putLong(name.random())
                .putInt(owner * TYPES.length + Arrays.asList(TYPES).indexOf(name.type()))
                .putInt((int) Math.min(entry.size(), Integer.MAX_VALUE))
                .putLong(entry.modified().toEpochMilli());
    }

    Set<Integer> segments() {
        return segments.keySet();
    }

    /** With their sizes. Indexes are in segment 0. */
    Map<DataName, Integer> in(int segment) {
        return in(segment, (size, millis) -> size);
    }

    /** When each was last written, rounded up. */
    Map<DataName, Instant> timesIn(int segment) {
        return in(segment, (size, millis) -> Instant.ofEpochMilli(millis).plusNanos(999_999));
    }

    private <T> Map<DataName, T> in(int segment, BiFunction<Integer, Long, T> value) {
        Map<DataName, T> objects = new LinkedHashMap<>();
        ByteBuffer entries = segments.getOrDefault(segment, ByteBuffer.allocate(0))
                .duplicate()
                .flip();
        while (entries.hasRemaining()) {
            long random = entries.getLong();
            int both = entries.getInt();
            objects.put(
                    new DataName(owners.get(both / TYPES.length), TYPES[both % TYPES.length], segment, random),
                    value.apply(entries.getInt(), entries.getLong()));
        }
        return objects;
    }

    /** Those that a new backup may refer to. */
    Map<DataName, Integer> soundIn(int segment) {
        Map<DataName, Integer> sizes = in(segment);
        sizes.keySet().stream()
                .filter(name -> name.type() == DataName.Type.DAMAGED)
                .toList()
                .forEach(mark -> sizes.remove(mark.as(DataName.Type.PACK)));
        return sizes;
    }

    /** A directory's unfinished files, with the object that each was to become. */
    Map<Store.Entry, DataName> temporary() {
        return temporary;
    }
}
