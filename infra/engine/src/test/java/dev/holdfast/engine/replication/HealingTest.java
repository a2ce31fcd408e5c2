package dev.holdfast.engine.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.order.EngineTerms;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.scrub.Disputes;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.MemoryReplica;
import dev.holdfast.engine.flow.BufferBudget;
import dev.holdfast.engine.state.Geometry;
import dev.holdfast.engine.state.RecordVersion;
import dev.holdfast.engine.state.StateRecord;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Drops, the map of writes, and what is copied by it. */
final class HealingTest {
    private static final int BLOCK = 4096;
    private static final int REGION = 16 * BLOCK;
    private static final int SIZE = 64 * REGION;
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    private static final EngineTerms PERMIT = new EngineTerms(true, List.of());

    private final Random random = new Random(1);
    private final Ids ids = new Ids(random);
    private final MemoryReplica a = new MemoryReplica(1, SIZE);
    private final MemoryReplica b = new MemoryReplica(2, SIZE);
    private final MemoryReplica c = new MemoryReplica(3, SIZE);
    private final List<MemoryReplica> all = List.of(a, b, c);
    private final EngineTerms awaitingC = new EngineTerms(false, List.of(c.id));
    private Replicator replicator = newEngine();
    private Epoch epoch = Epoch.FIRST;

    @Test
    void aWriteThatADroppedReplicaMissedIsAcknowledgedOnlyOnceTheOthersHaveStoredTheDrop() {
        start(PERMIT, false, a, b, c);
        write(0, 1);
        c.answer = request -> null;
        b.answer = request -> request.command() == Request.Command.STORE ? null : Result.OK;
        List<Result> write = write(0, 2);
        pass(7);
        assertThat(write).isEmpty();

        b.answer = request -> Result.OK;
        pass(1);

        assertThat(write).containsExactly(Result.OK);
        assertThat(replicator.health().isSound()).isTrue();
        assertThat(List.of(a, b))
                .allSatisfy(replica -> assertThat(replica.stored().drops())
                        .extracting(Fault::replicaId, Fault::droppedAt)
                        .containsExactly(tuple(c.id, NOW.minusSeconds(5))));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void belowAMajorityOrAfterARevocationItDropsNone(boolean revoked) {
        start(PERMIT, false, a, b, c);
        c.hangUp();
        if (revoked) {
            replicator.revokePermit();
        } else {
            b.hangUp();
        }
        List<Result> write = write(0, 1);
        pass(60);

        assertThat(write).isEmpty();
        assertThat(replicator.health().drops()).isEmpty();
    }

    @Test
    void aWriteIsSentOnlyOnceItsRegionIsStoredAndSteadyWritesNeedNoStore() {
        start(PERMIT, false, a, b, c);
        c.answer = request -> request.command() == Request.Command.STORE ? null : Result.OK;
        write(REGION, 1);
        assertThat(a.received).noneMatch(Request::changesData);

        c.answer = request -> Result.OK;
        pass(0);
        RecordVersion version = a.stored().version();
        IntStream.of(5, 3, 9).forEach(block -> write(REGION + block * BLOCK, 1));

        assertThat(a.received).filteredOn(Request::changesData).hasSize(4);
        assertThat(a.stored().version()).isEqualTo(version);
    }

    @Test
    void marksAreClearedOnceEveryReplicaHasFlushedButNotWhileOneIsAway() {
        start(PERMIT, false, a, b, c);
        write(0, 1);
        pass(40);
        assertThat(a.stored().map().isEmpty()).isTrue();

        start(awaitingC, false, a, b);
        write(REGION, 1);
        pass(100);

        assertThat(a.stored().map().runFrom(0)).isEqualTo(new ByteRange(REGION, BLOCK));
    }

    @ParameterizedTest
    @CsvSource({"nothing, 4096", "engine, 65536", "map, 4194304", "record, 4194304", "track, 4194304"})
    void aCatchUpComparesNoMoreThanWhatWasLostRequires(String lost, long comparedBytes) {
        all.forEach(replica -> Arrays.fill(replica.bytes, (byte) 9));
        start(PERMIT, false, a, b, c);
        write(0, 1);
        pass(40);
        start(lost.equals("track") ? EngineTerms.NONE : awaitingC, false, a, b);
        write(5 * REGION + BLOCK, 2);
        pass(10);
        if (lost.equals("map")) {
            Stream.of(a, b).forEach(replica -> replica.record[StateRecord.BYTES - 1]++);
        } else if (lost.equals("record")) {
            c.record[9]++;
        }
        replicator = lost.equals("engine") || lost.equals("map") ? newEngine() : replicator;
        start(awaitingC, false, a, b);

        assertThat(run(Job.Kind.CATCH_UP, c.connect()))
                .isEqualTo(new Outcome.Copied(new Size(comparedBytes), new Size(BLOCK), List.of()));
        assertThat(c.bytes).isEqualTo(a.bytes);
    }

    @Test
    void aResyncGoesByTheMajorityAndLeavesAloneWhatIsNotInDoubt() {
        start(PERMIT, false, a, b, c);
        write(0, 1);
        a.bytes[0] = 0;
        a.bytes[9 * REGION] = 7;
        replicator = newEngine();
        start(PERMIT, true, a, b, c);

        assertThat(run(Job.Kind.RESYNC, b.glance()))
                .isEqualTo(new Outcome.Copied(new Size(REGION), new Size(BLOCK), List.of()));
        assertThat(all).allMatch(replica -> replica.bytes[0] == 1);
        assertThat(all).extracting(replica -> (int) replica.bytes[9 * REGION]).containsExactly(7, 0, 0);
    }

    @Test
    void theMarksOfAnAttachmentThatEndedCleanlyPutNothingInDoubt() {
        start(EngineTerms.NONE, false, a, b);
        write(0, 1);
        a.bytes[0] = 0;
        replicator = newEngine();
        start(EngineTerms.NONE, false, a, b);
        replicator = newEngine();
        start(EngineTerms.NONE, true, a, b);

        run(Job.Kind.RESYNC, b.glance());

        assertThat(b.bytes[0]).isEqualTo((byte) 1);
    }

    @Test
    void aReadInDoubtMakesTheReplicasEqualBeforeItAnswers() {
        start(PERMIT, false, a, b, c);
        write(100, 1);
        a.bytes[100] = 2;
        replicator = newEngine();
        start(PERMIT, true, a, b, c);
        List<Byte> read = new ArrayList<>();

        replicator.submit(Request.of(Request.Command.READ, 100, 1), (result, data) -> read.add(data.getByte(0)));
        pass(0);

        assertThat(read).containsExactly((byte) 1);
        assertThat(a.bytes).isEqualTo(b.bytes);
    }

    @Test
    void aRestoredCopyHasNoVote() {
        start(PERMIT, false, a, b, c);
        byte[] old = b.record;
        write(0, 1);
        pass(40);
        for (MemoryReplica restored : List.of(b, c)) {
            restored.record = old;
            restored.bytes[0] = 0;
        }
        replicator = newEngine();
        start(PERMIT, true, a, b, c);

        run(Job.Kind.RESYNC, b.glance());

        assertThat(all).allMatch(replica -> replica.bytes[0] == 1);
    }

    @Test
    void aCopyFromMembersThatDifferSaysWhereAndOverwritesNeitherThemNorATargetThatAgreesWithOne() {
        a.bytes[BLOCK] = 7;
        b.bytes[BLOCK] = 1;
        c.bytes[BLOCK] = 1;
        start(awaitingC, false, a, b);

        Outcome.Copied copied = (Outcome.Copied) run(Job.Kind.CATCH_UP, c.connect());

        assertThat(copied.disputed()).containsExactly(new ByteRange(BLOCK, BLOCK));
        assertThat(all).allSatisfy(replica -> assertThat(replica.received).noneMatch(Request::changesData));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theFirstMemberWinsATieInARegionInDoubtEvenWithZeroes(boolean threeSides) {
        MemoryReplica[] members = threeSides ? new MemoryReplica[] {a, b, c} : new MemoryReplica[] {a, b};
        start(EngineTerms.NONE, false, members);
        write(0, 1);
        a.bytes[0] = 0;
        c.bytes[0] = 2;
        replicator = newEngine();
        start(EngineTerms.NONE, true, members);

        run(Job.Kind.RESYNC, b.glance());

        assertThat(members).allMatch(replica -> replica.bytes[0] == 0);
    }

    @Test
    void aMemberThatCannotReadIsNotGivenOneSideOfATie() {
        start(EngineTerms.NONE, false, a, b, c);
        write(REGION, 1);
        a.bytes[0] = 7;
        c.answer = request ->
                request.command() == Request.Command.READ && request.length() > 0 ? Result.IO_ERROR : Result.OK;
        replicator = newEngine();
        start(EngineTerms.NONE, true, a, b, c);

        replicator.submit(Request.of(Request.Command.READ, 0, REGION + 1), (result, data) -> {});
        pass(0);

        assertThat(c.received).filteredOn(Request::changesData).hasSizeGreaterThan(1);
        assertThat(c.bytes[0]).isZero();
    }

    @Test
    void aMemberAndItsUncheckedCopyDoNotOutvoteAThird() {
        MemoryReplica target = new MemoryReplica(4, SIZE);
        a.bytes[BLOCK] = 7;
        b.bytes[BLOCK] = 7;
        c.bytes[BLOCK] = 1;
        start(
                new EngineTerms(
                        false, List.of(), Disputes.NONE.withCopy(b.id, a.id).inVolumeToo()),
                false,
                a,
                b,
                c);

        Job copy = replicator
                .jobs()
                .begin(new Job.Id(OperationId.next(ids), Job.Kind.COPY), List.of(target.connect()), EngineTerms.NONE)
                .orElseThrow();
        MemoryReplica.settle(List.of(a, b, c, target), random);

        assertThat(((Outcome.Copied) copy.outcome().orElseThrow()).disputed())
                .containsExactly(new ByteRange(BLOCK, BLOCK));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCatchUpUnderALaterEngineLeavesTheBlocksThatNobodyWrote(boolean drained) {
        start(EngineTerms.NONE, false, a, c);
        start(awaitingC, false, a);
        write(0, 1);
        a.bytes[BLOCK] = 7;
        if (drained) {
            replicator.rest(() -> {});
        }
        pass(drained ? 0 : 40);
        replicator = newEngine();
        start(awaitingC, false, a);

        run(Job.Kind.CATCH_UP, c.connect());

        assertThat(c.bytes[0]).isEqualTo((byte) 1);
        assertThat(c.bytes[BLOCK]).isZero();
    }

    @Test
    void aWriteAfterAnExactMapWaitsForItsRegion() {
        start(awaitingC, false, a, b);
        write(0, 1);
        replicator.rest(() -> {});
        pass(0);
        assertThat(a.stored().map().overlaps(BLOCK, BLOCK)).isFalse();

        write(BLOCK, 1);

        assertThat(a.stored().map().covers(0, REGION)).isTrue();
    }

    private Replicator newEngine() {
        return new Replicator(new BufferBudget(Size.mebibytes(8)), new Geometry(BLOCK, REGION), () -> NOW, () -> {});
    }

    private void start(EngineTerms terms, boolean diverged, MemoryReplica... members) {
        EpochStart start = new EpochStart(epoch.next(), diverged, terms, epoch, false);
        epoch = start.epoch();
        replicator.startEpoch(
                new Size(SIZE), Stream.of(members).map(MemoryReplica::connect).toList(), start);
        pass(0);
    }

    private Outcome run(Job.Kind kind, Connection connection) {
        Job job = replicator
                .jobs()
                .begin(new Job.Id(OperationId.next(ids), kind), List.of(connection), EngineTerms.NONE)
                .orElseThrow();
        pass(0);
        return job.outcome().orElseThrow();
    }

    private List<Result> write(int offset, int value) {
        List<Result> results = new ArrayList<>();
        replicator.submit(
                Request.write(offset, Unpooled.wrappedBuffer(new byte[] {(byte) value})),
                (result, data) -> results.add(result));
        pass(0);
        return results;
    }

    private void pass(int seconds) {
        MemoryReplica.settle(all, random);
        for (int tick = 0; tick < seconds * 4; tick++) {
            replicator.tick(Duration.ofMillis(250));
            MemoryReplica.settle(all, random);
        }
    }
}
