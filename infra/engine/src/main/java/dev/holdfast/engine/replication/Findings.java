package dev.holdfast.engine.replication;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.scrub.Evidence;
import dev.holdfast.commands.scrub.ScrubRound;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.commands.value.ByteRanges;
import dev.holdfast.commands.value.Size;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What one round of a scrub has found so far. Views are counted as in {@link ChunkRow}. */
final class Findings {
    private final ScrubRound round;
    private final Map<Mending, List<ByteRange>> mended = new LinkedHashMap<>();
    private final Map<Integer, List<ByteRange>> undecided = new TreeMap<>();
    private final List<ByteRange> overruled = new ArrayList<>();
    private long fetchedBytes;

    private record Mending(ReplicaId replica, int view, Evidence evidence) {}

    Findings(ScrubRound round) {
        this.round = round;
    }

    void fetched(long bytes) {
        fetchedBytes += bytes;
    }

    void mended(ReplicaId replica, int view, Verdict.Block block) {
        append(
                mended.computeIfAbsent(new Mending(replica, view, block.evidence()), unused -> new ArrayList<>()),
                block.range());
    }

    void undecided(int view, ByteRange block) {
        append(undecided.computeIfAbsent(view, unused -> new ArrayList<>()), block);
    }

    void overruled(ByteRange chunk) {
        append(overruled, chunk);
    }

    /** With what the views so far have left undecided, since a later one may show those same bytes. */
    List<ByteRange> disputed() {
        return ByteRanges.union(
                round.disputes().ranges(),
                undecided.values().stream().flatMap(List::stream).toList());
    }

    Outcome.Scrubbed outcome(ByteRange compared, Size hashed, List<ByteRange> unconfirmed) {
        List<Outcome.Mended> allMended = new ArrayList<>();
        mended.forEach((key, ranges) -> allMended.add(new Outcome.Mended(
                key.replica(),
                snapshotOf(key.view()),
                key.evidence(),
                ByteRanges.of(ranges),
                ByteRanges.size(ranges))));
        List<Outcome.Undecided> allUndecided = new ArrayList<>();
        undecided.forEach(
                (view, ranges) -> allUndecided.add(new Outcome.Undecided(snapshotOf(view), ByteRanges.of(ranges))));
        return new Outcome.Scrubbed(
                compared,
                hashed,
                new Size(fetchedBytes),
                allMended,
                allUndecided,
                ByteRanges.of(unconfirmed),
                ByteRanges.of(overruled));
    }

    private @Nullable SnapshotId snapshotOf(int view) {
        return view < round.snapshots().size() ? round.snapshots().get(view).snapshotId() : null;
    }

    /** A ruined replica has millions of bad blocks, mostly side by side. */
    private static void append(List<ByteRange> ranges, ByteRange next) {
        int last = ranges.size() - 1;
        if (last >= 0 && ranges.get(last).end() == next.offset()) {
            ranges.set(
                    last,
                    new ByteRange(ranges.get(last).offset(), ranges.get(last).length() + next.length()));
        } else {
            ranges.add(next);
        }
    }
}
