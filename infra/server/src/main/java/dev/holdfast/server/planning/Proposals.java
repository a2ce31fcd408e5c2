package dev.holdfast.server.planning;

import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.sagas.planning.Placer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Where this server has just placed new volumes. The nodes' reservations follow a moment later, and without this, all
 * creates that arrive meanwhile would choose the same emptiest nodes.
 */
final class Proposals {
    /** For a proposal whose create was refused, and so never shows in the views. */
    private static final Duration LIFE = Duration.ofSeconds(30);

    private record Proposal(List<Placement> replicas, Size size, long position, long madeAtNanos) {}

    private final Map<String, Proposal> byName = new HashMap<>();

    /** Proposals only steer. If they leave no room, the placement ignores them, and the nodes decide who gets it. */
    synchronized List<Placement> place(long position, VolumeName name, VolumeSpec spec, Supplier<Placer> placers) {
        byName.remove(name.value());
        Placer informed = placers.get();
        byName.values().forEach(proposal -> informed.countIn(proposal.replicas(), proposal.size()));
        List<Placement> replicas;
        try {
            replicas = informed.placeVolume(spec);
        } catch (RefusedException e) {
            replicas = placers.get().placeVolume(spec);
        }
        byName.put(name.value(), new Proposal(replicas, spec.size(), position, System.nanoTime()));
        return replicas;
    }

    /** A create takes its first step once its space has been reserved, or refused. */
    synchronized void forgetSettled(Views current) {
        byName.values().removeIf(proposal -> System.nanoTime() - proposal.madeAtNanos() > LIFE.toNanos());
        if (byName.isEmpty()) {
            return;
        }
        long oldest =
                byName.values().stream().mapToLong(Proposal::position).min().orElseThrow();
        for (OperationView operation : current.operations(null, oldest, Integer.MAX_VALUE)) {
            Proposal proposal = byName.get(operation.header().target());
            if (proposal != null
                    && proposal.position() < operation.header().position()
                    && !operation.steps().isEmpty()) {
                byName.remove(operation.header().target());
            }
        }
    }
}
