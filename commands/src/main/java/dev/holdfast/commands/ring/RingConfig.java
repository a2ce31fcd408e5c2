package dev.holdfast.commands.ring;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The part of {@code corosync.conf} that Holdfast owns: {@code cluster_name}, {@code config_version} and the nodelist, from which the votes follow. */
public record RingConfig(String name, long configVersion, List<RingSeat> seats) {
    public RingConfig {
        if (!name.matches("[A-Za-z0-9._-]{1,63}")) {
            throw RefusalCode.INVALID_NAME.exception(
                    Refusal.quote(name) + " is not a valid ring name.", "Use 1 to 63 letters, digits and '._-'.");
        }
        seats = List.copyOf(seats);
    }

    public boolean twoNode() {
        return new Quorum(seats.size(), 0).twoNode();
    }

    public Optional<RingSeat> seatOf(NodeId node) {
        return seats.stream().filter(seat -> seat.heldBy(node)).findFirst();
    }

    public List<RingSeat> ghosts() {
        return seats.stream().filter(seat -> seat.nodeId() == null).toList();
    }

    /** With these members up. A ghost never counts as up. */
    public Quorum quorum(Collection<NodeId> up) {
        return new Quorum(seats.size(), (int) seats.stream()
                .filter(seat -> up.stream().anyMatch(seat::heldBy))
                .count());
    }

    /** Adds the seat, or replaces the one with its ID. */
    public RingConfig with(RingSeat seat) {
        return new RingConfig(
                name,
                configVersion,
                Stream.concat(without(List.of(seat.ringId())).seats.stream(), Stream.of(seat))
                        .sorted(Comparator.comparingInt(RingSeat::ringId))
                        .toList());
    }

    public RingConfig without(Collection<Integer> ringIds) {
        return new RingConfig(
                name,
                configVersion,
                seats.stream().filter(seat -> !ringIds.contains(seat.ringId())).toList());
    }

    public RingConfig at(long version) {
        return new RingConfig(name, version, seats);
    }
}
