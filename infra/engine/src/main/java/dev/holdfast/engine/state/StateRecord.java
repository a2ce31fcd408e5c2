package dev.holdfast.engine.state;

import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.Epoch;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * What the engine stores beside a replica's layers. The first sector, which a disk writes whole or not at all, has all but the map. Each of the
 * two parts has a checksum, so a torn write costs only the map.
 *
 * @param drops the replicas that the engine has gone on without in the version's epoch
 * @param coversFrom a replica that has stored this version, or a later one, can differ from the members only where the map says
 * @param map what is in doubt, which is stored as exactly as there is room for. It is absent if it is damaged, or no engine has stored one.
 */
public record StateRecord(
        RecordVersion version,
        List<Fault> drops,
        RecordVersion coversFrom,
        @Nullable Marks map) {
    public static final int BYTES = 4096;
    public static final int MOST_REGIONS = 16_384;

    private static final int HEADER_BYTES = 512;
    private static final int MAP_BYTES = MOST_REGIONS / Byte.SIZE;
    /** A map with more units than fit as bits is stored as runs: the first unit and the length of each. */
    private static final int MOST_RUNS = (BYTES - HEADER_BYTES) / (2 * Integer.BYTES);

    private static final int AS_RUNS = 0x40;
    private static final long MAGIC = 0x4846_5354_4154_4531L;
    private static final int NO_MAP = -1;

    public static StateRecord blank(Epoch epoch) {
        RecordVersion version = new RecordVersion(epoch, 0);
        return new StateRecord(version, List.of(), version, null);
    }

    /** Empty if the first sector is damaged. */
    public static Optional<StateRecord> parse(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (bytes.length != BYTES
                || in.getInt() != checksum(bytes, Integer.BYTES, HEADER_BYTES)
                || in.getLong() != MAGIC) {
            return Optional.empty();
        }
        RecordVersion version = readVersion(in);
        RecordVersion coversFrom = readVersion(in);
        int form = in.get();
        boolean mapIsWhole = in.getInt() == checksum(bytes, HEADER_BYTES, BYTES) && form != NO_MAP;
        List<Fault> drops = new ArrayList<>();
        for (int left = in.get(); left > 0; left--) {
            drops.add(readDrop(in));
        }
        Marks map = mapIsWhole ? readMap(in.position(HEADER_BYTES), form) : null;
        return Optional.of(new StateRecord(version, List.copyOf(drops), coversFrom, map));
    }

    public byte[] toBytes() {
        byte[] bytes = new byte[BYTES];
        ByteBuffer out = ByteBuffer.wrap(bytes);
        int form = map == null ? NO_MAP : writeMap(out.position(HEADER_BYTES), map);
        out.position(Integer.BYTES).putLong(MAGIC);
        for (RecordVersion each : List.of(version, coversFrom)) {
            out.putLong(each.epoch().value()).putLong(each.count());
        }
        out.put((byte) form).putInt(checksum(bytes, HEADER_BYTES, BYTES));
        out.put((byte) drops.size());
        for (Fault drop : drops) {
            byte[] id = drop.replicaId().value().getBytes(StandardCharsets.US_ASCII);
            out.put((byte) id.length).put(id).put((byte) (drop.cause() == Fault.Cause.IO_ERROR ? 1 : 0));
            out.putLong(requireNonNull(drop.droppedAt()).toEpochMilli());
        }
        out.putInt(0, checksum(bytes, Integer.BYTES, HEADER_BYTES));
        return bytes;
    }

    /** Whether a map that covers from that version has all that this record's replica has missed. */
    public boolean isCoveredFrom(RecordVersion oldest) {
        return version.count() > 0 && version.compareTo(oldest) >= 0;
    }

    /** Returns the unit's shift, with the flag for runs. */
    private static int writeMap(ByteBuffer out, Marks map) {
        Marks fitting = map.coarsenedTo(MOST_REGIONS, MOST_RUNS);
        if (fitting.fitsIn(MOST_REGIONS)) {
            out.put(fitting.toBytes());
            return fitting.shift();
        }
        fitting.runs(MOST_RUNS)
                .forEach(run -> out.putInt((int) (run.offset() >> fitting.shift()))
                        .putInt((int) (run.length() >> fitting.shift())));
        return fitting.shift() | AS_RUNS;
    }

    private static Marks readMap(ByteBuffer in, int form) {
        if ((form & AS_RUNS) == 0) {
            return new Marks(form, BitSet.valueOf(in.limit(HEADER_BYTES + MAP_BYTES)));
        }
        BitSet units = new BitSet();
        while (in.hasRemaining()) {
            int first = in.getInt();
            units.set(first, first + in.getInt());
        }
        return new Marks(form & ~AS_RUNS, units);
    }

    private static RecordVersion readVersion(ByteBuffer in) {
        return new RecordVersion(new Epoch(in.getLong()), in.getLong());
    }

    private static Fault readDrop(ByteBuffer in) {
        byte[] id = new byte[in.get()];
        in.get(id);
        boolean error = in.get() == 1;
        return new Fault(
                new ReplicaId(new String(id, StandardCharsets.US_ASCII)),
                error ? Fault.Cause.IO_ERROR : Fault.Cause.UNREACHABLE,
                "The engine went on without it, because it " + (error ? "failed a request." : "did not answer."),
                Instant.ofEpochMilli(in.getLong()));
    }

    private static int checksum(byte[] bytes, int from, int to) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, from, to - from);
        return (int) crc.getValue();
    }
}
