package dev.holdfast.engine.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.order.EngineTerms;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.MemoryReplica;
import dev.holdfast.engine.flow.BufferBudget;
import dev.holdfast.engine.state.Geometry;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

final class ReplicatorTest {
    private static final int MIB = 1 << 20;
    private static final int SIZE = 3 * MIB;
    private static final OperationId OPERATION = OperationId.next(new Ids(new Random(0)));
    private static final Outcome DONE = new Outcome.Done();

    private final MemoryReplica a = new MemoryReplica(1, SIZE);
    private final MemoryReplica b = new MemoryReplica(2, SIZE);
    private final MemoryReplica c = new MemoryReplica(3, SIZE);
    private final List<MemoryReplica> all = List.of(a, b, c);
    private final BufferBudget budget = new BufferBudget(Size.mebibytes(2));
    private final Replicator replicator = new Replicator(budget, Geometry.STANDARD, InstantSource.system(), () -> {});
    private Epoch epoch = Epoch.FIRST;
    private Random random = new Random(1);

    @Property(tries = 60, seed = "1")
    void overlappingWritesACopyAndNewEpochsLeaveEveryReplicaWithTheWritesInTheirOrder(@ForAll long seed) {
        new ReplicatorTest().storm(seed);
    }

    private void storm(long seed) {
        random = new Random(seed);
        byte[] expected = new byte[SIZE];
        List<ByteBuf> buffers = new ArrayList<>();
        List<Result> results = new ArrayList<>();
        a.answer = request ->
                request.command() == Request.Command.READ && request.offset() == MIB ? Result.IO_ERROR : Result.OK;
        start(a, b);
        Job copy = null;
        for (int round = 0; round < 40; round++) {
            int offset = random.nextInt(3) * MIB + random.nextInt(2) * random.nextInt(100_000);
            byte[] data = new byte[1 + random.nextInt(150_000)];
            Arrays.fill(data, (byte) random.nextInt(4));
            System.arraycopy(data, 0, expected, offset, data.length);
            buffers.add(Unpooled.wrappedBuffer(data));
            replicator.submit(
                    data[0] == 0
                            ? Request.of(Request.Command.ZERO, offset, data.length)
                            : Request.write(offset, buffers.get(round)),
                    (result, nothing) -> results.add(result));
            if (round < 20 && random.nextInt(5) == 0) {
                start(a, b);
                copy = null;
            } else if (copy == null && (round >= 20 || random.nextInt(5) == 0)) {
                copy = begin(Job.Kind.COPY, c.connect());
            }
            random.ints(random.nextInt(6), 0, 3).forEach(index -> all.get(index).step(random));
        }
        settle();
        Job splice = begin(Job.Kind.SPLICE, c.glance());
        settle();

        assertThat(copy.outcome()).containsInstanceOf(Outcome.Copied.class);
        assertThat(splice.outcome()).contains(DONE);
        assertThat(results).hasSize(40).containsOnly(Result.OK);
        assertThat(all).allMatch(replica -> Arrays.equals(replica.bytes, expected));
        assertThat(buffers).allMatch(buffer -> buffer.refCnt() == 1);
        assertThat(budget.tryReserve(2L * MIB)).as("the budget is whole again").isTrue();
    }

    @Test
    void zeroesShareTheirClustersWithNoOtherWriteAndDataDoes() {
        start(a, b, c);
        a.answer = request -> request.changesData() ? null : Result.OK;
        write(0, 7);
        write(65_535, 7);
        submit(Request.of(Request.Command.ZERO, 8192, 4096));
        write(65_536, 0);
        write(131_071, 7);
        write(131_072, 7);

        assertThat(b.received)
                .filteredOn(Request::changesData)
                .extracting(Request::offset)
                .containsExactly(0L, 65_535L, 65_536L, 131_072L);
        a.answer = request -> Result.OK;
        settle();
        assertThat(b.received).filteredOn(Request::changesData).hasSize(6);
    }

    @Test
    void aWriteWaitsForASilentMemberWhichIsBlamedAndTheNextEpochFinishesIt() {
        start(a, b, c);
        a.answer = request -> null;
        List<Result> write = write(0, 7);
        List<Result> read = read(MIB);
        pass(4);
        assertThat(replicator.health().faults()).isEmpty();

        pass(3);
        assertThat(replicator.health().faults())
                .extracting(Fault::replicaId, Fault::cause)
                .containsExactly(tuple(a.id, Fault.Cause.UNREACHABLE));
        assertThat(read).containsExactly(Result.OK);
        assertThat(write).isEmpty();

        start(b, c);
        settle();
        assertThat(write).containsExactly(Result.OK);
    }

    @Test
    void whenAllAreSilentNoneIsBlamedEvenIfTheyComeBackFarApart() {
        start(a, b, c);
        all.forEach(replica -> replica.answer = request -> null);
        List<Result> write = write(0, 7);
        pass(30);
        assertThat(replicator.health()).returns(true, Health::stalled).returns(List.of(), Health::faults);

        for (MemoryReplica replica : all) {
            assertThat(write).isEmpty();
            replica.answer = request -> Result.OK;
            pass(12);
            assertThat(replicator.health().faults()).isEmpty();
        }
        assertThat(write).containsExactly(Result.OK);
    }

    @Test
    void oneThatStaysSilentAfterAnOutageIsBlamedInTheEnd() {
        start(a, b);
        all.forEach(replica -> replica.answer = request -> null);
        pass(10);
        a.answer = request -> Result.OK;
        pass(20);
        assertThat(replicator.health().faults()).extracting(Fault::replicaId).containsExactly(b.id);
    }

    @Test
    void aHungDiskIsToldFromASilentServerAndAFlushGetsLonger() {
        start(a, b, c);
        b.answer = request -> request.changesData() ? null : Result.OK;
        c.answer = request -> request.command() == Request.Command.FLUSH ? null : Result.OK;
        replicator.submit(Request.FLUSH, (result, data) -> {});
        IntStream.range(0, 40).forEach(index -> write(index * 4096, 1));
        pass(11);
        assertThat(replicator.health().faults()).extracting(Fault::replicaId).containsExactly(b.id);
        pass(20);
        assertThat(replicator.health().faults())
                .extracting(Fault::replicaId, Fault::detail)
                .containsExactly(tuple(b.id, "Its disk hangs."), tuple(c.id, "Its disk hangs."));
    }

    @Test
    void aLostConnectionIsAFaultOnlyWhileAnotherMemberAnswers() {
        start(a, b);
        a.hangUp();
        assertThat(replicator.health())
                .returns(false, Health::disconnected)
                .matches(health -> health.faults().size() == 1);
        b.hangUp();
        assertThat(replicator.health()).returns(true, Health::disconnected).returns(List.of(), Health::faults);
    }

    @Test
    void aMemberThatHasFailedAWriteIsNotUsedAgainEvenInTheNextEpoch() {
        start(a, b);
        b.answer = request -> Result.IO_ERROR;
        List<Result> write = write(0, 7);
        b.answer = request -> Result.OK;

        assertThat(start(a, b))
                .extracting(Fault::replicaId, Fault::cause)
                .containsExactly(tuple(b.id, Fault.Cause.IO_ERROR));
        settle();
        assertThat(write).isEmpty();
    }

    @Test
    void aFailedReadIsServedByAnotherAndWrittenAgainOrItsReplicaIsAtFault() {
        b.bytes[0] = 9;
        start(a, b);
        a.answer = request -> request.command() == Request.Command.READ ? Result.IO_ERROR : Result.OK;
        assertThat(read(0)).containsExactly(Result.OK);
        assertThat(a.bytes[0]).isEqualTo((byte) 9);
        assertThat(replicator.health().faults()).isEmpty();

        a.answer = request -> Result.IO_ERROR;
        assertThat(read(0)).containsExactly(Result.OK);
        assertThat(replicator.health().damage()).extracting(Fault::replicaId).containsExactly(a.id);
    }

    @Test
    void aFailedReadIsWrittenAgainOnlyWithBytesThatAllTheOthersHold() {
        all.forEach(replica -> replica.bytes[0] = 7);
        b.bytes[0] = 9;
        start(a, b, c);
        a.answer = request -> request.command() == Request.Command.READ ? Result.IO_ERROR : Result.OK;
        assertThat(read(0)).containsExactly(Result.OK);
        assertThat(all).extracting(replica -> (int) replica.bytes[0]).containsExactly(7, 9, 7);

        c.bytes[0] = 9;
        assertThat(read(0)).containsExactly(Result.OK);
        assertThat(all).extracting(replica -> (int) replica.bytes[0]).containsExactly(9, 9, 9);
    }

    @Test
    void aReadThatFailsEverywhereFailsAlone() {
        start(a);
        a.answer = request -> request.offset() == 0 ? Result.IO_ERROR : Result.OK;
        assertThat(List.of(read(0), read(MIB))).containsExactly(List.of(Result.IO_ERROR), List.of(Result.OK));

        assertThat(replicator.health().faults()).isEmpty();
    }

    @Test
    void aFullDiskIsAtFaultAloneAndTheClientsProblemWhenAllAreFull() {
        start(a, b);
        all.forEach(replica -> replica.answer = request -> request.changesData() ? Result.NO_SPACE : Result.OK);
        List<Result> failed = write(0, 1);
        pass(31);
        assertThat(failed).containsExactly(Result.NO_SPACE);
        List<Result> next = write(0, 1);
        pass(1);
        assertThat(next).as("it does not wait again").containsExactly(Result.NO_SPACE);
        assertThat(replicator.health().faults()).isEmpty();

        pass(30);
        List<Result> held = write(0, 1);
        pass(5);
        a.answer = request -> Result.OK;
        pass(3);
        assertThat(held).isEmpty();
        assertThat(replicator.health().damage()).extracting(Fault::replicaId).containsExactly(b.id);
    }

    @Property(tries = 40, seed = "1")
    void aWriteThatEachFullReplicaTookInPartLeavesThemEqualThroughAnyNewEpoch(@ForAll long seed) {
        new ReplicatorTest().fillUp(seed);
    }

    private void fillUp(long seed) {
        random = new Random(seed);
        byte[] before = new byte[SIZE];
        Arrays.fill(before, MIB + 70_000, SIZE, (byte) 9);
        int offset = MIB + random.nextInt(100_000);
        byte[] data = new byte[1 + random.nextInt(300_000)];
        Arrays.fill(data, (byte) random.nextInt(2));
        Request write = data[0] == 0
                ? Request.of(Request.Command.ZERO, offset, data.length)
                : Request.write(offset, Unpooled.wrappedBuffer(data));
        int least = SIZE;
        for (MemoryReplica replica : all) {
            int end = offset + random.nextInt(data.length) / 512 * 512;
            least = Math.min(least, end);
            System.arraycopy(before, 0, replica.bytes, 0, SIZE);
            takesOnly(replica, write, offset, end);
        }
        start(a, b, c);

        List<Result> results = submit(write);
        pass(30);
        replicator.tick(Duration.ofMillis(250));
        replicator.tick(Duration.ofMillis(250));
        random.ints(random.nextInt(20), 0, 3).forEach(index -> all.get(index).step(random));
        start(a, b, c);
        pass(1);

        assertThat(results).containsExactly(Result.NO_SPACE);
        assertThat(replicator.health().faults()).isEmpty();
        Arrays.fill(before, offset, least, data[0]);
        assertThat(all).allMatch(replica -> Arrays.equals(replica.bytes, before));
    }

    @Test
    void aReplicaThatCannotTakeBackItsPartOfAFailedWriteIsDroppedAndNoSnapshotIsCutMeanwhile() {
        byte[] ones = new byte[1024];
        Arrays.fill(ones, (byte) 1);
        Request write = Request.write(0, Unpooled.wrappedBuffer(ones));
        takesOnly(a, write, 0, 512);
        takesOnly(b, write, 512, 1024);
        start(a, b);
        List<Result> results = submit(write);
        Job cut = replicator
                .jobs()
                .begin(new Job.Id(OPERATION, Job.Kind.CUT), List.of(a.glance(), b.glance()), EngineTerms.NONE)
                .orElseThrow();
        pass(31);

        assertThat(cut.outcome().orElseThrow()).isInstanceOf(Outcome.Failed.class);
        assertThat(results).isEmpty();
        List<Fault> damage = replicator.health().damage();
        assertThat(damage).hasSize(1);
        start(damage.get(0).replicaId().equals(a.id) ? b : a);
        assertThat(results).containsExactly(Result.NO_SPACE);
    }

    /** Its disk is full, but for that range, where the write lands before it fails. */
    private static void takesOnly(MemoryReplica replica, Request write, int start, int end) {
        replica.answer = request -> {
            if (request.equals(write)) {
                Arrays.fill(
                        replica.bytes,
                        start,
                        end,
                        write.data().isReadable() ? write.data().getByte(0) : 0);
                return Result.NO_SPACE;
            }
            // A sector that is written in part has its room.
            boolean fits = request.offset() > start - 512 && request.offset() + request.length() < end + 512;
            return !request.changesData() || fits ? Result.OK : Result.NO_SPACE;
        };
    }

    @Test
    void aResyncWritesOnlyWhatDiffersAndKeepsToItsLimit() {
        Arrays.fill(a.bytes, 0, 2 * MIB, (byte) 5);
        Arrays.fill(b.bytes, 0, 2 * MIB, (byte) 5);
        b.bytes[MIB + 1] = 6;
        b.bytes[SIZE - 1] = 6;
        start(true, a, b);
        replicator.jobs().limitCopies(MIB / 2);
        Job resync = begin(Job.Kind.RESYNC, b.glance());
        pass(3);
        assertThat(resync.outcome()).isEmpty();
        pass(3);

        assertThat(resync.outcome()).containsInstanceOf(Outcome.Copied.class);
        assertThat(Arrays.mismatch(a.bytes, b.bytes)).isEqualTo(-1);
        assertThat(b.received)
                .filteredOn(Request::changesData)
                .extracting(Request::length)
                .containsExactly(4 << 10, 4 << 10);
    }

    @Test
    void aTargetThatHangsFailsItsCopyAndHoldsWritesOnlyUntilThen() {
        start(a);
        Job copy = begin(Job.Kind.COPY, c.connect());
        c.answer = request -> null;
        List<Result> write = write(0, 1);
        pass(7);
        assertThat(write).containsExactly(Result.OK);
        assertThat(((Outcome.Failed) copy.outcome().orElseThrow()).faults())
                .extracting(Fault::replicaId)
                .containsExactly(c.id);
        assertThat(begin(Job.Kind.SPLICE, c.glance()).outcome().orElseThrow()).isInstanceOf(Outcome.Failed.class);
    }

    @Test
    void aCutGivesEachWriteWhollyToTheOldLayersOrToTheNew() {
        List<MemoryReplica> layers = List.of(new MemoryReplica(1, SIZE), new MemoryReplica(2, SIZE));
        start(a, b);
        Job cut = null;
        for (int block = 0; block < 50; block++) {
            replicator.submit(Request.write(block, Unpooled.wrappedBuffer(new byte[] {1})), (result, data) -> {});
            if (block == 10) {
                cut = replicator
                        .jobs()
                        .begin(
                                new Job.Id(OPERATION, Job.Kind.CUT),
                                layers.stream().map(MemoryReplica::connect).toList(),
                                EngineTerms.NONE)
                        .orElseThrow();
            }
            random.ints(4, 0, 2).forEach(index -> all.get(index).step(random));
        }
        settle();
        MemoryReplica.settle(layers, random);

        assertThat(cut.outcome()).contains(DONE);
        assertThat(Arrays.mismatch(a.bytes, b.bytes)).isEqualTo(-1);
        assertThat(Arrays.mismatch(layers.get(0).bytes, layers.get(1).bytes)).isEqualTo(-1);
        assertThat(IntStream.range(0, 50)).allMatch(block -> a.bytes[block] + layers.get(0).bytes[block] == 1);
        assertThat(List.of(a.bytes[10], a.bytes[49])).containsExactly((byte) 1, (byte) 0);
        assertThat(a.received).last().isEqualTo(Request.FLUSH);
    }

    private List<Fault> start(MemoryReplica... members) {
        return start(false, members);
    }

    /** Returns once the members have the epoch's record, with whatever else was under way still to come. */
    private List<Fault> start(boolean diverged, MemoryReplica... members) {
        epoch = epoch.next();
        List<Fault> damage = replicator.startEpoch(
                new Size(SIZE),
                Stream.of(members).map(MemoryReplica::connect).toList(),
                new EpochStart(epoch, diverged, EngineTerms.NONE, Epoch.FIRST, false));
        MemoryReplica.settleRecords(List.of(members), random);
        return damage;
    }

    private Job begin(Job.Kind kind, Connection connection) {
        return replicator
                .jobs()
                .begin(new Job.Id(OPERATION, kind), List.of(connection), EngineTerms.NONE)
                .orElseThrow();
    }

    private List<Result> write(int offset, int value) {
        return submit(Request.write(offset, Unpooled.wrappedBuffer(new byte[] {(byte) value})));
    }

    private List<Result> read(int offset) {
        return submit(Request.of(Request.Command.READ, offset, 4096));
    }

    private List<Result> submit(Request request) {
        List<Result> results = new ArrayList<>();
        replicator.submit(request, (result, data) -> results.add(result));
        settle();
        return results;
    }

    private void pass(int seconds) {
        for (int tick = 0; tick < seconds * 4; tick++) {
            replicator.tick(Duration.ofMillis(250));
            settle();
        }
    }

    private void settle() {
        MemoryReplica.settle(all, random);
    }
}
