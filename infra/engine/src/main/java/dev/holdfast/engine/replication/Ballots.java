package dev.holdfast.engine.replication;

import dev.holdfast.commands.id.ReplicaId;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** What the members hold in one range, and which of that wins in each block. */
record Ballots(List<Ballot> all, @Nullable ByteBuf ofTarget) {
    /** Replicas that are unchecked copies of each other have the same origin. */
    record Ballot(ReplicaId origin, ByteBuf bytes) {}

    /** Without a majority, the bytes are only the likeliest to be right. */
    record Winner(ByteBuf bytes, boolean hasMajority) {}

    private record Side(ByteBuf bytes, long votes, boolean hasTarget, int members) {}

    /** Of equal sides the first wins, since the first member is the one that has not crashed, if there is one. */
    private static final Comparator<Side> STRENGTH =
            Comparator.comparingLong(Side::votes).thenComparing(Side::hasTarget).thenComparingInt(Side::members);

    ByteBuf first() {
        return all.get(0).bytes();
    }

    boolean areUnanimous(int length) {
        return all.stream().allMatch(ballot -> same(ballot.bytes(), first(), 0, length));
    }

    Winner winnerAt(int index, int length) {
        List<Side> sides = new ArrayList<>();
        for (Ballot ballot : all) {
            if (sides.stream().noneMatch(side -> same(side.bytes(), ballot.bytes(), index, length))) {
                sides.add(sideOf(ballot.bytes(), index, length));
            }
        }
        Side best = sides.stream().reduce(BinaryOperator.maxBy(STRENGTH)).orElseThrow();
        return new Winner(
                best.bytes(),
                2 * best.votes() > sides.stream().mapToLong(Side::votes).sum());
    }

    private Side sideOf(ByteBuf bytes, int index, int length) {
        List<ReplicaId> origins = all.stream()
                .filter(ballot -> same(ballot.bytes(), bytes, index, length))
                .map(Ballot::origin)
                .toList();
        return new Side(
                bytes,
                origins.stream().distinct().count(),
                ofTarget != null && same(bytes, ofTarget, index, length),
                origins.size());
    }

    /** The buffers are made of pieces, which are compared where they lie. */
    @SuppressWarnings("ReferenceEquality")
    static boolean same(ByteBuf one, ByteBuf other, int index, int length) {
        if (one == other) {
            return true;
        }
        int position = index;
        for (ByteBuffer piece : one.nioBuffers(index, length)) {
            int start = piece.position();
            for (ByteBuffer part : other.nioBuffers(position, piece.remaining())) {
                if (!part.equals(piece.slice(start, part.remaining()))) {
                    return false;
                }
                start += part.remaining();
            }
            position += piece.remaining();
        }
        return true;
    }
}
