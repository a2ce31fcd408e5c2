package dev.holdfast.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.VolumeSpec;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

final class StateRecordTest {

    @Property(tries = 200, seed = "1")
    void aRecordReadsBackAndAnyDamagedByteCostsItsPartAndNoMore(@ForAll long seed) {
        Random random = new Random(seed);
        Size size = new Size(1 + random.nextLong(VolumeSpec.MAX_SIZE.bytes() >> random.nextInt(30)));
        Marks map = Geometry.STANDARD.noRegions(size);
        LongStream.concat(random.longs(5, 0, size.bytes()), LongStream.of(size.bytes() - 1))
                .forEach(offset -> map.add(offset, 1));
        Ids ids = new Ids(random);
        List<Fault> drops = Stream.generate(() -> new Fault(
                        ReplicaId.next(ids),
                        random.nextBoolean() ? Fault.Cause.IO_ERROR : Fault.Cause.UNREACHABLE,
                        "",
                        Instant.ofEpochMilli(random.nextLong(1L << 42))))
                .limit(random.nextInt(VolumeSpec.MAX_REPLICA_COUNT))
                .toList();
        StateRecord record =
                new StateRecord(new RecordVersion(new Epoch(9), seed), drops, new RecordVersion(new Epoch(7), 3), map);
        byte[] bytes = record.toBytes();

        StateRecord read = StateRecord.parse(bytes).orElseThrow();
        assertThat(read)
                .usingRecursiveComparison()
                .ignoringFields("drops.detail", "map")
                .isEqualTo(record);
        assertThat(read.map()).isEqualTo(map);

        int index = random.nextInt(random.nextBoolean() ? 512 : bytes.length);
        bytes[index] ^= (byte) (1 + random.nextInt(255));
        assertThat(StateRecord.parse(bytes))
                .isEqualTo(
                        index < 512
                                ? Optional.empty()
                                : Optional.of(new StateRecord(read.version(), read.drops(), read.coversFrom(), null)));
    }

    @Property(tries = 100, seed = "1")
    void aMapOfBlocksIsStoredExactlyIfItsRunsFitAndNeverCoarserThanRegions(@ForAll long seed) {
        Random random = new Random(seed);
        Size size = new Size(1 + random.nextLong(VolumeSpec.MAX_SIZE.bytes() >> random.nextInt(30)));
        Marks map = Geometry.STANDARD.noBlocks(size);
        long[] offsets = random.longs(random.nextInt(900), 0, size.bytes()).toArray();
        LongStream.of(offsets).forEach(offset -> map.add(offset, 1));
        RecordVersion version = new RecordVersion(Epoch.FIRST, 1);

        Marks read = StateRecord.parse(new StateRecord(version, List.of(), version, map).toBytes())
                .orElseThrow()
                .map();

        assertThat(LongStream.of(offsets)).allMatch(offset -> read.covers(offset, 1));
        assertThat(read.unitBytes())
                .isLessThanOrEqualTo(Geometry.STANDARD.noRegions(size).unitBytes());
        assertThat(offsets.length > 448 || read.equals(map)).isTrue();
    }

    @Property(tries = 200, seed = "1")
    void noMarkIsLostBetweenUnitsOfAnySize(@ForAll long seed) {
        Random random = new Random(seed);
        Size size = Size.mebibytes(1);
        Marks from = Marks.none(size, 16 << random.nextInt(12), 1 << 16);
        Marks to = Marks.none(size, 16 << random.nextInt(12), 1 << 16);
        List<ByteRange> writes = Stream.generate(
                        () -> new ByteRange(random.nextInt(1_000_000), 1 + random.nextInt(9_000)))
                .limit(8)
                .toList();
        writes.forEach(write -> from.add(write.offset(), write.length()));

        to.add(from);

        assertThat(writes).allMatch(write -> to.covers(write.offset(), write.length()));
        long unit = Math.max(from.unitBytes(), to.unitBytes());
        long offset = random.nextInt(1 << 20) / unit * unit;
        assertThat(to.overlaps(offset, unit)).isEqualTo(from.overlaps(offset, unit));
    }
}
