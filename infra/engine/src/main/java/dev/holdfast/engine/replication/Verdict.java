package dev.holdfast.engine.replication;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.scrub.Evidence;
import dev.holdfast.commands.scrub.ScrubRound;
import dev.holdfast.commands.value.ByteRange;
import dev.holdfast.host.hash.ChunkHasher;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Which bytes of one chunk are right, given what each replica has read. A stored hash decides first. Without one, a majority decides, block by
 * block, unless the block is in dispute. The operator's preference comes last.
 *
 * @param blocks one for each block of the chunk
 * @param overruled whether the result contradicts the stored hash
 */
record Verdict(List<Block> blocks, boolean overruled) {
    /** {@code right} is absent if nothing decides. */
    record Block(ByteRange range, @Nullable ByteBuffer right, Evidence evidence) {}

    /**
     * @param copies a replica that could not read has none
     * @param disputed takes a block's offset
     */
    record Hearing(
            ScrubRound round,
            boolean inSnapshot,
            ByteRange range,
            int blockBytes,
            int chunkBytes,
            Map<ReplicaId, ByteBuffer> copies,
            @Nullable Long storedHash,
            LongPredicate disputed) {
        Verdict decide(ChunkHasher hasher) {
            if (storedHash == null) {
                return new Verdict(
                        each(block -> vote(block, disputed.test(block.offset()))
                                .or(() -> preferred(block))
                                .orElse(undecided(block))),
                        false);
            }
            // Two replicas may be damaged in different blocks, and a majority may still add up to the right chunk.
            List<List<Block>> candidates = new ArrayList<>();
            copies.values()
                    .forEach(copy ->
                            candidates.add(each(block -> new Block(block, part(copy, block), Evidence.STORED_HASH))));
            candidates.add(each(block -> vote(block, false)
                    .map(won -> new Block(block, won.right(), Evidence.STORED_HASH))
                    .orElse(undecided(block))));
            return candidates.stream()
                    .filter(blocks -> hashOf(blocks, hasher) == storedHash)
                    .findFirst()
                    .map(blocks -> new Verdict(blocks, false))
                    .orElseGet(() -> new Verdict(
                            each(block -> preferred(block).orElse(undecided(block))),
                            preferred(range).isPresent()));
        }

        ByteBuffer part(ByteBuffer copy, ByteRange block) {
            return copy.slice((int) (block.offset() - range.offset()), (int) block.length());
        }

        private Optional<Block> vote(ByteRange block, boolean inDispute) {
            Map<ByteBuffer, Set<ReplicaId>> origins = new HashMap<>();
            copies.forEach((replica, copy) -> origins.computeIfAbsent(part(copy, block), unused -> new HashSet<>())
                    .add(round.disputes().originOf(replica, inSnapshot)));
            int votes = origins.values().stream().mapToInt(Set::size).sum();
            boolean unanimous =
                    origins.size() == 1 && copies.size() == round.members().size();
            return origins.entrySet().stream()
                    .filter(side -> inDispute ? unanimous : 2 * side.getValue().size() > votes)
                    .findFirst()
                    .map(side -> new Block(block, side.getKey(), Evidence.MAJORITY));
        }

        private Optional<Block> preferred(ByteRange block) {
            return Optional.ofNullable(round.prefer())
                    .map(copies::get)
                    .map(copy -> new Block(block, part(copy, block), Evidence.PREFERENCE));
        }

        private static Block undecided(ByteRange block) {
            return new Block(block, null, Evidence.MAJORITY);
        }

        private long hashOf(List<Block> blocks, ChunkHasher hasher) {
            ByteBuffer chunk = ByteBuffer.allocate(chunkBytes);
            for (Block block : blocks) {
                if (block.right() == null) {
                    return ChunkHasher.UNKNOWN;
                }
                chunk.put(block.right().duplicate());
            }
            return hasher.hash(chunk.array());
        }

        private List<Block> each(Function<ByteRange, Block> decide) {
            return LongStream.iterate(range.offset(), offset -> offset < range.end(), offset -> offset + blockBytes)
                    .mapToObj(offset -> decide.apply(new ByteRange(offset, Math.min(blockBytes, range.end() - offset))))
                    .toList();
        }
    }
}
