package dev.holdfast.engine.replication;

import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.scrub.ScrubRound;
import dev.holdfast.commands.snapshot.SizedSnapshot;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.hash.HashReport;
import io.netty.buffer.ByteBufUtil;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One round of a scrub: a job that compares the replicas' reports, and then one for each view, which mends it. */
final class Scrub {
    private static final int PIECE_BYTES = 1 << 20;

    private final Copy.Scope scope;
    private final RecordKeeper records;
    private final ScrubRound round;
    private final Findings findings;
    private @Nullable Comparison comparison;

    private record Comparison(ByteRange range, Size hashed, List<Suspect> suspects) {}

    private record Report(HashReport head, ByteBuffer entries) {}

    Scrub(Copy.Scope scope, RecordKeeper records, ScrubRound round) {
        this.scope = scope;
        this.records = records;
        this.round = round;
        this.findings = new Findings(round);
    }

    /** A round that the control plane has given up must hold up neither other work nor a later round. */
    static void giveWay(Job.Id running, Job job, Job.Id newcomer) {
        if (running.round() != null
                && (newcomer.round() == null
                        || running.round().number() < newcomer.round().number())) {
            job.fail(FailureCode.STALE, "Other work has taken the scrub's place.");
        }
    }

    boolean isBefore(ScrubRound other) {
        return round.number() < other.number();
    }

    void begin(Job job, Job.Id id, List<Connection> connections) {
        ReplicaGroup volume = scope.group();
        boolean onVolume = id.kind() == Job.Kind.MEND && id.snapshot() == null;
        ReplicaGroup group = onVolume ? volume : volume.forSnapshots();
        if (onVolume) {
            connections.forEach(Connection::close);
        } else {
            group.become(connections.stream().map(group::connect).toList(), null);
            volume.begin(new SnapshotCopy(volume, group, job));
        }
        Comparison compared = comparison;
        if (!round.equals(id.round()) || (id.kind() == Job.Kind.MEND && compared == null)) {
            job.fail(FailureCode.LOST, "The engine has not compared the hashes of this round.");
        } else if (compared == null || id.kind() == Job.Kind.COMPARE) {
            List<Report> reports = new ArrayList<>();
            group.members().forEach(member -> fetch(job, member, reports));
        } else {
            mend(job, id.snapshot(), group, compared);
        }
    }

    private void mend(Job job, @Nullable SizedSnapshot snapshot, ReplicaGroup group, Comparison compared) {
        int view = snapshot == null
                ? round.snapshots().size()
                : round.snapshots().stream()
                        .map(SizedSnapshot::snapshotId)
                        .toList()
                        .indexOf(snapshot.snapshotId());
        Size size = snapshot == null ? scope.size() : snapshot.sizeBytes();
        List<Suspect> suspects = compared.suspects().stream()
                .filter(suspect ->
                        suspect.firstView() <= view && suspect.range().offset() < size.bytes())
                .toList();
        Supplier<Outcome> outcome = () -> snapshot != null
                ? new Outcome.Done()
                : findings.outcome(
                        compared.range(),
                        compared.hashed(),
                        compared.suspects().stream()
                                .filter(suspect -> suspect.firstView() < view)
                                .map(Suspect::range)
                                .toList());
        group.begin(
                new Mend(scope, records, new Mend.View(round, view, size, group, findings), suspects, job, outcome));
    }

    private void fetch(Job job, Member member, List<Report> reports) {
        read(
                job,
                member,
                0,
                ByteBuffer.allocate(HashReport.HEAD_BYTES),
                bytes -> HashReport.parse(bytes)
                        .filter(head -> head.round() == round.number()
                                && head.views() == round.snapshots().size() + 1)
                        .ifPresentOrElse(
                                head -> read(
                                        job,
                                        member,
                                        HashReport.HEAD_BYTES,
                                        ByteBuffer.allocate(head.entryBytes()),
                                        entries -> {
                                            reports.add(new Report(head, entries));
                                            if (!head.describes(entries)) {
                                                unreadable(job, member);
                                            } else if (reports.size()
                                                            == round.members().size()
                                                    && !job.hasEnded()) {
                                                compare(reports);
                                                job.succeed();
                                            }
                                        }),
                                () -> unreadable(job, member)));
    }

    private void read(Job job, Member member, int offset, ByteBuffer into, Consumer<ByteBuffer> then) {
        int length = Math.min(PIECE_BYTES, into.remaining());
        if (length == 0) {
            then.accept(into.flip());
            return;
        }
        member.send(Request.of(Request.Command.READ, offset + into.position(), length), (result, data) -> {
            if (result == Result.OK) {
                findings.fetched(length);
                read(job, member, offset, into.put(ByteBufUtil.getBytes(data)), then);
            } else {
                unreadable(job, member);
            }
        });
    }

    /** Each replica stops when it has read enough, so the round goes as far as all of them have got. */
    private void compare(List<Report> reports) {
        HashReport shortest = reports.stream()
                .map(Report::head)
                .min(Comparator.comparingLong(head -> head.range().end()))
                .orElseThrow();
        comparison = new Comparison(
                shortest.range(),
                new Size(reports.stream()
                        .mapToLong(report -> report.head().hashedBytes())
                        .sum()),
                Suspect.among(
                        reports.stream().map(Report::entries).toList(),
                        shortest.views(),
                        shortest.chunkBytes(),
                        shortest.range().end()));
    }

    private static void unreadable(Job job, Member member) {
        job.fail(FailureCode.ERROR, "The hashes of " + member.id() + " cannot be read.");
    }
}
