package dev.holdfast.engine.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.EngineTerms;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.scrub.Disputes;
import dev.holdfast.commands.scrub.ScrubRound;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.MemoryReplica;
import dev.holdfast.engine.flow.BufferBudget;
import dev.holdfast.engine.hash.ChunkRow;
import dev.holdfast.engine.hash.HashReport;
import dev.holdfast.engine.state.Geometry;
import dev.holdfast.engine.state.StateRecord;
import dev.holdfast.host.hash.ChunkHasher;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rounds of a scrub on a volume without snapshots, and the verdicts that a snapshot's stored hashes give. */
final class ScrubTest {
    private static final int BLOCK = 4096;
    private static final int CHUNK = ChunkHasher.CHUNK_BYTES;
    private static final int SIZE = 8 * CHUNK;
    private static final List<ByteRange> FIRST_BLOCK = List.of(new ByteRange(0, BLOCK));

    private final Random random = new Random(1);
    private final OperationId scrub = OperationId.next(new Ids(random));
    private final MemoryReplica a = new MemoryReplica(1, SIZE);
    private final MemoryReplica b = new MemoryReplica(2, SIZE);
    private final MemoryReplica c = new MemoryReplica(3, SIZE);
    private final List<MemoryReplica> all = List.of(a, b, c);
    private final Replicator replicator =
            new Replicator(new BufferBudget(Size.mebibytes(8)), Geometry.STANDARD, InstantSource.system(), () -> {});
    private int rounds;

    @Test
    void aMajorityMendsEachBlockAndOnlyTheSuspectChunksAreRead() {
        start(false, List.of());
        a.bytes[CHUNK] = 1;
        b.bytes[CHUNK + BLOCK] = 2;

        Outcome.Scrubbed outcome = finish(compare(Disputes.NONE, null));

        assertThat(all).allSatisfy(replica -> assertThat(replica.bytes).containsOnly(0));
        assertThat(outcome.mended())
                .extracting(Outcome.Mended::replicaId, Outcome.Mended::ranges)
                .containsExactly(
                        tuple(a.id, List.of(new ByteRange(CHUNK, BLOCK))),
                        tuple(b.id, List.of(new ByteRange(CHUNK + BLOCK, BLOCK))));
        assertThat(a.received)
                .filteredOn(request -> request.command() == Request.Command.READ)
                .extracting(Request::offset)
                .containsExactly((long) CHUNK);
        assertThat(a.received).last().isEqualTo(Request.FLUSH);
    }

    @Test
    void noWriteOfAClientIsTakenForDamageOrUndoneByAMend() {
        start(false, List.of());
        byte[] expected = new byte[SIZE];
        for (int round = 1; round < 100; round++) {
            int rotten = random.nextInt(SIZE);
            all.get(random.nextInt(3)).bytes[rotten]++;
            Job mend = mend(compare(Disputes.NONE, null));
            for (int write = 0; write < 4; write++) {
                int offset = rotten / CHUNK * CHUNK + random.nextInt(CHUNK / BLOCK) * BLOCK;
                random.ints(BLOCK / 64, 0, BLOCK).forEach(index -> expected[offset + index]++);
                replicator.submit(
                        Request.write(offset, Unpooled.copiedBuffer(expected, offset, BLOCK)), (result, data) -> {});
                all.get(random.nextInt(3)).step(random);
            }
            MemoryReplica.settle(all, random);

            assertThat(((Outcome.Scrubbed) mend.outcome().orElseThrow()).undecided())
                    .isEmpty();
            assertThat(all)
                    .allSatisfy(replica ->
                            assertThat(Arrays.mismatch(replica.bytes, expected)).isEqualTo(-1));
        }
    }

    @Test
    void inADisputeNeitherAResyncNorAMajorityOverwritesButThePreferredReplicaDoes() {
        a.bytes[0] = 1;
        c.bytes[0] = 1;
        c.bytes[BLOCK] = 1;
        all.forEach(replica -> replica.record = new byte[StateRecord.BYTES]);
        start(true, FIRST_BLOCK);
        begin(new Job.Id(scrub, Job.Kind.RESYNC), List.of(a.glance()));
        MemoryReplica.settle(all, random);
        assertThat(c.bytes[BLOCK]).isZero();

        assertThat(finish(compare(Disputes.NONE.over(FIRST_BLOCK), null)).undecided())
                .containsExactly(new Outcome.Undecided(null, FIRST_BLOCK));
        assertThat(b.bytes[0]).isZero();

        b.bytes[BLOCK] = 1;
        finish(compare(Disputes.NONE.over(FIRST_BLOCK), b.id));
        assertThat(all).allSatisfy(replica -> assertThat(replica.bytes).containsOnly(0));
    }

    @Test
    void aBlockThatOneReplicaCannotReadIsWrittenAgain() {
        start(false, List.of());
        a.bytes[0] = 1;
        a.answer = request -> request.command() == Request.Command.READ ? Result.IO_ERROR : Result.OK;

        assertThat(finish(compare(Disputes.NONE, null)).mended())
                .singleElement()
                .returns(new Size(CHUNK), Outcome.Mended::sizeBytes);
        assertThat(a.bytes).containsOnly(0);
    }

    @Test
    void anyOtherJobTakesItsPlaceAndItWritesNoMore() {
        start(false, List.of());
        a.bytes[0] = 1;
        Job mend = mend(compare(Disputes.NONE, null));

        begin(new Job.Id(scrub, Job.Kind.CHECK_UNWRITTEN), List.of(new MemoryReplica(4, SIZE).glance()));
        MemoryReplica.settle(all, random);

        assertThat(mend.outcome()).containsInstanceOf(Outcome.Failed.class);
        assertThat(a.bytes[0]).isOne();
    }

    @Test
    void aRoundThatWasOrderedForOtherMembersWritesNothing() {
        start(false, List.of());
        a.bytes[0] = 1;
        ScrubRound late = new ScrubRound(1, List.of(a.id, b.id), List.of(), Disputes.NONE, null);
        compare(late, List.of(a, b));

        Job mend = mend(late);
        MemoryReplica.settle(all, random);

        assertThat(mend.outcome()).containsInstanceOf(Outcome.Failed.class);
        assertThat(a.bytes[0]).isOne();
    }

    /** Each replica has a chunk of three blocks of one byte. "yes" is right, and c may be a copy of a. A dot is undecided. */
    @ParameterizedTest
    @CsvSource({
        "Xes, Xes, yes, true,  false, yes",
        "Xes, yXs, yeX, true,  false, yes",
        "Xes, Xes, Xes, true,  false, ...",
        "Xes, Xes, yes, false, false, Xes",
        "Xes, yes, Xes, false, true,  .es",
        "Xes, yes, yes, false, true,  yes",
        "Xes, Yes, Zes, false, false, .es"
    })
    void aStoredHashOutvotesAnyMajorityAndACopyAddsNoVote(
            String first, String second, String third, boolean stored, boolean copied, String right) {
        ScrubRound round = new ScrubRound(
                1,
                List.of(a.id, b.id, c.id),
                List.of(),
                copied ? Disputes.NONE.withCopy(c.id, a.id) : Disputes.NONE,
                null);
        ChunkHasher hasher = new ChunkHasher();
        Map<ReplicaId, ByteBuffer> copies =
                Map.of(a.id, UTF_8.encode(first), b.id, UTF_8.encode(second), c.id, UTF_8.encode(third));

        Verdict verdict = new Verdict.Hearing(
                        round,
                        true,
                        new ByteRange(0, 3),
                        1,
                        3,
                        copies,
                        stored ? hasher.hash("yes".getBytes(UTF_8)) : null,
                        block -> false)
                .decide(hasher);

        assertThat(verdict.blocks().stream()
                        .map(block -> block.right() == null
                                ? "."
                                : UTF_8.decode(block.right().duplicate()).toString())
                        .collect(Collectors.joining()))
                .isEqualTo(right);
    }

    private void start(boolean diverged, List<ByteRange> disputed) {
        replicator.startEpoch(
                new Size(SIZE),
                all.stream().map(MemoryReplica::connect).toList(),
                new EpochStart(
                        Epoch.FIRST.next(),
                        diverged,
                        new EngineTerms(false, List.of(), Disputes.NONE.over(disputed)),
                        Epoch.FIRST,
                        false));
        MemoryReplica.settle(all, random);
    }

    private ScrubRound compare(Disputes disputes, ReplicaId prefer) {
        ScrubRound round = new ScrubRound(++rounds, List.of(a.id, b.id, c.id), List.of(), disputes, prefer);
        compare(round, all);
        return round;
    }

    private void compare(ScrubRound round, List<MemoryReplica> members) {
        List<MemoryReplica> reports =
                members.stream().map(member -> reportOf(member, round)).toList();
        Job job = begin(
                new Job.Id(scrub, Job.Kind.COMPARE, null, round),
                reports.stream().map(MemoryReplica::connect).toList());
        MemoryReplica.settle(reports, random);
        assertThat(job.outcome()).contains(new Outcome.Done());
    }

    private MemoryReplica reportOf(MemoryReplica member, ScrubRound round) {
        MemoryReplica report = new MemoryReplica(all.indexOf(member) + 1, BLOCK);
        ByteBuffer entries =
                ByteBuffer.wrap(report.bytes).position(HashReport.HEAD_BYTES).slice();
        ChunkRow row = new ChunkRow(1);
        for (int chunk = 0; chunk < SIZE / CHUNK; chunk++) {
            row.set(
                    0,
                    new ChunkHasher().hash(Arrays.copyOfRange(member.bytes, chunk * CHUNK, (chunk + 1) * CHUNK)),
                    ChunkHasher.UNKNOWN);
            row.writeTo(entries, chunk);
        }
        entries.flip();
        ByteBuffer.wrap(report.bytes)
                .put(new HashReport(
                                round.number(),
                                1,
                                CHUNK,
                                new ByteRange(0, SIZE),
                                SIZE,
                                entries.limit(),
                                HashReport.checksumOf(entries))
                        .toBytes());
        return report;
    }

    private Job mend(ScrubRound round) {
        return begin(new Job.Id(scrub, Job.Kind.MEND, null, round), List.of(a.glance()));
    }

    private Outcome.Scrubbed finish(ScrubRound round) {
        Job job = mend(round);
        MemoryReplica.settle(all, random);
        return (Outcome.Scrubbed) job.outcome().orElseThrow();
    }

    private Job begin(Job.Id id, List<Connection> connections) {
        return replicator.jobs().begin(id, connections, EngineTerms.NONE).orElseThrow();
    }
}
