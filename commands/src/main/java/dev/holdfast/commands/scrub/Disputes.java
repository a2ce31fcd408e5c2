package dev.holdfast.commands.scrub;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.value.ByteRange;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where a majority of a volume's replicas proves nothing, because some of them are copies of another that nobody has checked.
 *
 * @param ranges where replicas have differed, in the volume or in a snapshot, and nothing has shown which is right
 * @param copies the replicas that got their snapshots from another since the last whole scrub
 * @param reverted whether a revert has since carried those snapshots' bytes into the volume itself
 */
public record Disputes(List<ByteRange> ranges, List<Copied> copies, boolean reverted) {
    public static final Disputes NONE = new Disputes(List.of(), List.of(), false);

    /** {@code origin} may be gone. */
    public record Copied(ReplicaId replicaId, ReplicaId origin) {}

    /** Replicas with the same origin and the same bytes have one vote between them. */
    public ReplicaId originOf(ReplicaId replica, boolean inSnapshot) {
        return copies.stream()
                .filter(copy -> (inSnapshot || reverted) && copy.replicaId().equals(replica))
                .map(Copied::origin)
                .findFirst()
                .orElse(replica);
    }

    public Disputes over(List<ByteRange> next) {
        return new Disputes(next, copies, reverted);
    }

    public Disputes withCopy(ReplicaId target, ReplicaId source) {
        return new Disputes(
                ranges,
                Stream.concat(copies.stream(), Stream.of(new Copied(target, originOf(source, true))))
                        .distinct()
                        .toList(),
                reverted);
    }

    public Disputes without(ReplicaId deleted) {
        return new Disputes(
                ranges,
                copies.stream()
                        .filter(copy -> !copy.replicaId().equals(deleted))
                        .toList(),
                reverted);
    }

    public Disputes afterRevert() {
        return new Disputes(ranges, copies, !copies.isEmpty());
    }

    public Disputes withCopiesChecked() {
        return new Disputes(ranges, List.of(), false);
    }
}
