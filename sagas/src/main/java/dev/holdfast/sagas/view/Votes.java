package dev.holdfast.sagas.view;

import dev.holdfast.commands.ring.Quorum;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.membership.RingSurvey;
import java.util.List;
import java.util.OptionalInt;

/** The cluster's votes: the ring's if it has one, and otherwise its members'. {@code margin} is empty without a quorum. */
public record Votes(Quorum quorum, OptionalInt margin) {
    public static Votes in(ClusterSnapshot cluster) {
        Ring ring = cluster.state().ring();
        List<Integer> partition = cluster.partition();
        Quorum quorum = ring == null
                ? cluster.state().quorum(cluster.reachable())
                : new Quorum(ring.config().seats().size(), (int) ring.config().seats().stream()
                        .filter(seat -> partition.contains(seat.ringId()))
                        .count());
        return new Votes(quorum, new RingSurvey(cluster).margin(quorum));
    }
}
