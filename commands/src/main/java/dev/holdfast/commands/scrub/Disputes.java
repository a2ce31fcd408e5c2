package dev.holdfast.commands.scrub;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.value.ByteRange;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where a majority of a volume's replicas proves nothing, because some of them are copies of another that nobody has checked.
 *
 * @param ranges where replicas have differed, in the volume or in a snapshot, and nothing has shown which is right
 * @param copies the replicas that got data from only one other since the last whole scrub
 * @param inVolume whether that may hold for the volume itself, and not just for its snapshots
 */
public record Disputes(List<ByteRange> ranges, List<Copied> copies, boolean inVolume) {
    public static final Disputes NONE = new Disputes(List.of(), List.of(), false);

    /** {@code origin} may be gone. */
    public record Copied(ReplicaId replicaId, ReplicaId origin) {}

    /** Replicas with the same origin and the same bytes have one vote between them. */
    public ReplicaId originOf(ReplicaId replica, boolean inSnapshot) {
        return copies.stream()
                .filter(copy -> (inSnapshot || inVolume) && copy.replicaId().equals(replica))
                .map(Copied::origin)
                .findFirst()
                .orElse(replica);
    }

    public Disputes over(List<ByteRange> next) {
        return new Disputes(next, copies, inVolume);
    }

    /** A target that is not new may share damage with others already, so those take the source's origin too. */
    public Disputes withCopy(ReplicaId target, ReplicaId source) {
        ReplicaId origin = originOf(source, true);
        ReplicaId former = originOf(target, true);
        Stream<Copied> moved =
                copies.stream().map(copy -> copy.origin().equals(former) ? new Copied(copy.replicaId(), origin) : copy);
        return former.equals(origin)
                ? this
                : new Disputes(
                        ranges,
                        Stream.concat(moved, Stream.of(new Copied(former, origin)))
                                .toList(),
                        inVolume);
    }

    /** Whether these cannot confirm each other's bytes. */
    public boolean haveOneOrigin(List<ReplicaId> replicas, boolean inSnapshot) {
        return replicas.stream()
                        .map(replica -> originOf(replica, inSnapshot))
                        .distinct()
                        .count()
                == 1;
    }

    public Disputes without(ReplicaId deleted) {
        return new Disputes(
                ranges,
                copies.stream()
                        .filter(copy -> !copy.replicaId().equals(deleted))
                        .toList(),
                inVolume);
    }

    public Disputes inVolumeToo() {
        return new Disputes(ranges, copies, !copies.isEmpty());
    }

    public Disputes withCopiesChecked() {
        return new Disputes(ranges, List.of(), false);
    }
}
