package dev.holdfast.commands.scrub;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.snapshot.SizedSnapshot;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the engine is told for one round of a scrub.
 *
 * @param number rises with each round of the volume, and names the replicas' reports
 * @param snapshots oldest first
 * @param prefer the replica that is right where nothing else decides
 */
public record ScrubRound(
        int number,
        List<ReplicaId> members,
        List<SizedSnapshot> snapshots,
        Disputes disputes,
        @Nullable ReplicaId prefer) {}
