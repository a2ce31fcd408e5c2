package dev.holdfast.sagas.membership;

import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.ring.RingConfig;
import dev.holdfast.commands.ring.RingReport;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** A way in which a node's file, running ring or Pacemaker differs from the record. Looking for it changes nothing. */
public record RingDrift(String node, Kind kind, String detail) {
    /** Where the difference is. */
    public enum Kind {
        GHOST,
        UNREPORTED,
        UNREADABLE,
        FILE,
        STOPPED,
        RUNNING,
        PACEMAKER
    }

    public static List<RingDrift> in(ClusterSnapshot cluster) {
        Ring ring = cluster.state().ring();
        List<RingDrift> drift = new ArrayList<>();
        if (ring != null) {
            for (RingSeat ghost : ring.config().ghosts()) {
                drift.add(new RingDrift(ghost.label(), Kind.GHOST, "It has a vote, and is no member."));
            }
            cluster.voters().filter(ClusterSnapshot.NodeStatus::reachable).forEach(node -> {
                String name = node.node().toString();
                compare(ring.config(), node, (kind, detail) -> drift.add(new RingDrift(name, kind, detail)));
            });
        }
        return drift;
    }

    private static void compare(RingConfig record, ClusterSnapshot.NodeStatus node, BiConsumer<Kind, String> found) {
        RingReport report = node.ring().orElse(null);
        if (report == null) {
            found.accept(Kind.UNREPORTED, "Its agent has not reported on corosync. It has to run with --ring.");
            return;
        }
        if (report.problem() != null) {
            found.accept(Kind.UNREADABLE, report.problem());
        } else {
            (report.file() == null ? Optional.of("is missing") : difference(record, report.file()))
                    .ifPresent(how -> found.accept(Kind.FILE, "corosync.conf " + how + "."));
        }
        RingReport.Running running = report.running();
        if (running == null) {
            found.accept(Kind.STOPPED, "corosync is not running.");
        } else {
            difference(record, running.configured())
                    .or(() -> differs(
                            "expected votes",
                            running.expectedVotes(),
                            record.seats().size()))
                    .ifPresent(how -> found.accept(Kind.RUNNING, "The running ring " + how + "."));
        }
        // Pacemaker makes up names for a nodelist that has none.
        if (report.pacemakerNodes() != null
                && record.seats().stream().noneMatch(seat -> seat.name().isEmpty())) {
            otherNodes(
                            report.pacemakerNodes(),
                            record.seats().stream().map(RingSeat::name).toList())
                    .ifPresent(how -> found.accept(Kind.PACEMAKER, "Pacemaker " + how + "."));
        }
    }

    private static Optional<String> difference(RingConfig record, RingReport.Configured seen) {
        return differs("the name", seen.config().name(), record.name())
                .or(() -> otherNodes(seats(seen.config()), seats(record)))
                .or(() -> differs("config_version", seen.config().configVersion(), record.configVersion()))
                .or(() -> differs("two_node", seen.twoNode(), record.twoNode()));
    }

    private static List<String> seats(RingConfig config) {
        return config.seats().stream()
                .sorted(Comparator.comparingInt(RingSeat::ringId))
                .map(seat -> seat.label() + " (ID " + seat.ringId() + " at " + String.join("+", seat.addresses()) + ")")
                .toList();
    }

    private static Optional<String> otherNodes(List<String> seen, List<String> recorded) {
        return Stream.of(
                        beyond(recorded, seen).map(nodes -> "lacks " + nodes),
                        beyond(seen, recorded).map(nodes -> "has " + nodes + ", which the record has not"))
                .flatMap(Optional::stream)
                .reduce((lacking, extra) -> lacking + ", and " + extra);
    }

    private static Optional<String> beyond(List<String> these, List<String> those) {
        return these.stream().filter(node -> !those.contains(node)).reduce((earlier, later) -> earlier + ", " + later);
    }

    private static Optional<String> differs(String what, Object seen, Object recorded) {
        return seen.equals(recorded)
                ? Optional.empty()
                : Optional.of("has " + what + " " + seen + ", and the record " + recorded);
    }
}
