package dev.holdfast.sagas.request;

import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.sagas.planning.Placer;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/**
 * Where this server has just placed new volumes. The nodes' reservations follow a moment later, and without this, all
 * creates that arrive meanwhile would choose the same emptiest nodes.
 *
 * <p>A round is one reading of the nodes. A proposal counts in every round before the first that shows its reservations.
 */
public final class PendingPlacements {
    /** For a proposal whose create was refused, and so never shows in the views. */
    private static final Duration LIFE = Duration.ofSeconds(30);

    /** How many rounds a create may be behind. */
    private static final int ROUNDS_KEPT = 8;

    private static final long UNSETTLED = Long.MAX_VALUE;

    public record Round(long number, long position) {}

    private record Proposal(List<Placement> replicas, Size size, long position, Instant madeAt, long settledIn) {
        Proposal settled(Round round) {
            return new Proposal(replicas, size, position, madeAt, round.number());
        }
    }

    private final Map<String, Proposal> byName = new HashMap<>();
    private long rounds;

    /** No operation up to this position is left to settle a proposal. */
    private long passed;

    /** Proposals only steer. If they leave no room, the placement ignores them, and the nodes decide who gets it. */
    public synchronized List<Placement> place(
            Round round, Instant now, VolumeName name, VolumeSpec spec, Supplier<Placer> placers) {
        byName.remove(name.value());
        Placer informed = placers.get();
        for (Proposal proposal : byName.values()) {
            if (proposal.settledIn() > round.number()) {
                informed.countIn(proposal.replicas(), proposal.size());
            }
        }
        List<Placement> replicas;
        try {
            replicas = informed.placeVolume(spec);
        } catch (RefusedException e) {
            replicas = placers.get().placeVolume(spec);
        }
        byName.put(name.value(), new Proposal(replicas, spec.size(), round.position(), now, UNSETTLED));
        return replicas;
    }

    /** For just before the nodes are read. A create takes its first step once its space has been reserved, or refused. */
    public synchronized Round nextRound(long position, Instant now, LongFunction<List<OperationView>> operationsAfter) {
        Round round = new Round(++rounds, position);
        byName.values()
                .removeIf(proposal -> proposal.madeAt().plus(LIFE).isBefore(now)
                        || proposal.settledIn() < round.number() - ROUNDS_KEPT);
        OptionalLong oldest = byName.values().stream()
                .filter(proposal -> proposal.settledIn() == UNSETTLED)
                .mapToLong(Proposal::position)
                .min();
        if (oldest.isEmpty()) {
            return round;
        }
        boolean waiting = false;
        for (OperationView operation : operationsAfter.apply(Math.max(passed, oldest.getAsLong()))) {
            OperationView.Header header = operation.header();
            Proposal proposal = byName.get(header.target());
            if (proposal != null && proposal.settledIn() == UNSETTLED && proposal.position() < header.position()) {
                if (operation.steps().isEmpty() && !operation.hasEnded()) {
                    waiting = true;
                } else {
                    byName.put(header.target(), proposal.settled(round));
                }
            }
            passed = waiting ? passed : header.position();
        }
        return round;
    }
}
