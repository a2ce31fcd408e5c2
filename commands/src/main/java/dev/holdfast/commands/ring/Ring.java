package dev.holdfast.commands.ring;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** The ring as it is on record. {@code failedJoins} has the members whose last try for a seat came to nothing. */
public record Ring(RingConfig config, boolean founded, int highestRingId, List<FailedJoin> failedJoins) {
    public record FailedJoin(NodeRef node, String detail) {}

    public static Refusal off() {
        return RefusalCode.RING_NOT_READY.because(
                "This cluster keeps no corosync ring.",
                "Turn that on with 'holdfast cluster ring enable' or 'holdfast cluster ring adopt'.");
    }

    public Optional<String> joinFailureOf(NodeId node) {
        return failedJoins.stream()
                .filter(failed -> failed.node().id().equals(node))
                .map(FailedJoin::detail)
                .findFirst();
    }

    /** The seat that a member at these addresses gets: a ghost's, if that is who it was, or else a new one. */
    public RingSeat seatFor(NodeRef node, List<String> addresses) {
        return config.ghosts().stream()
                .filter(ghost -> ghost.listensOn(addresses))
                .findFirst()
                .orElseGet(() -> new RingSeat(highestRingId + 1, node.name().value(), addresses, null))
                .givenTo(node.id());
    }

    /** Why the seat cannot be given now. Its holder may never start, so the others have to keep the quorum without it. */
    public Optional<String> objectionTo(RingSeat seat, Collection<NodeId> up) {
        if (config.seats().stream()
                .anyMatch(other -> other.ringId() != seat.ringId()
                        && (other.listensOn(seat.addresses()) || other.name().equalsIgnoreCase(seat.name())))) {
            return Optional.of("The ring already has a node with the name or the address of " + seat.label() + ".");
        }
        Quorum after = config.with(seat)
                .quorum(up.stream().filter(node -> !seat.heldBy(node)).toList());
        return config.seats().isEmpty() || after.votes() == config.seats().size() || after.quorate()
                ? Optional.empty()
                : Optional.of("Until " + seat.label() + " has started, the ring would have " + after + ".");
    }

    /** Why the seat cannot be taken away now. */
    public Optional<String> objectionToDropping(RingSeat seat, Collection<NodeId> up) {
        Quorum after = config.without(List.of(seat.ringId())).quorum(up);
        if (!config.quorum(up).quorate()) {
            return Optional.of("The ring has no quorum: " + config.quorum(up) + ".");
        }
        return after.quorate()
                ? Optional.empty()
                : Optional.of("Without " + seat.label() + ", the ring would have " + after + ".");
    }
}
