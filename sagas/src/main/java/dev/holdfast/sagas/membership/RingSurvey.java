package dev.holdfast.sagas.membership;

import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.ring.Quorum;
import dev.holdfast.commands.ring.Ring;
import dev.holdfast.commands.ring.RingConfig;
import dev.holdfast.commands.ring.RingReport;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the agents' reports allow to be asked of the ring. It only refuses or proposes: the operation checks again on the nodes. */
public record RingSurvey(ClusterSnapshot cluster) {
    /**
     * How many more voters can fail, or nothing if there is no quorum. corosync may want more than the record does: votes
     * that were never reloaded away, or, with two seats, to see the other node once after a restart.
     */
    public OptionalInt margin(Quorum recorded) {
        if (!recorded.quorate()) {
            return OptionalInt.empty();
        }
        return cluster.state().ring() == null
                ? OptionalInt.of(recorded.failuresTolerated())
                : cluster.voters()
                        .flatMap(node -> node.ring().map(RingReport::running).stream())
                        .filter(RingReport.Running::quorate)
                        .mapToInt(running -> Math.min(
                                recorded.failuresTolerated(),
                                Math.max(0, running.online().size() - running.quorum())))
                        .max();
    }

    /** A new ring must not be founded over one that exists. */
    public void requireNoRing() {
        reports()
                .forEach((node, report) -> configs(report).findFirst().ifPresent(config -> {
                    throw notReady(
                            node + " is already in the ring " + config.name() + ".",
                            "Take that ring over with 'holdfast cluster ring adopt'.");
                }));
    }

    /** Every seat that a member's file or running ring has, since either can hold a ghost. */
    public RingConfig existingRing() {
        Map<NodeRef, RingReport> reports = reports();
        List<RingConfig> seen = reports.values().stream()
                .flatMap(RingSurvey::configs)
                .sorted(Comparator.comparingLong(RingConfig::configVersion))
                .toList();
        List<String> names = seen.stream().map(RingConfig::name).distinct().toList();
        if (names.size() != 1) {
            throw names.isEmpty()
                    ? notReady("No member is in a ring.", "Found one with 'holdfast cluster ring enable'.")
                    : notReady(
                            "The members are in different rings: " + String.join(", ", names) + ".",
                            "Remove the members that belong to another ring.");
        }
        RingConfig ring = new RingConfig(names.get(0), seen.get(seen.size() - 1).configVersion(), List.of());
        for (RingSeat seat :
                seen.stream().flatMap(config -> config.seats().stream()).toList()) {
            ring = ring.with(seat.givenTo(null));
        }
        for (Map.Entry<NodeRef, RingReport> member : reports.entrySet()) {
            Optional<RingSeat> own = ring.ghosts().stream()
                    .filter(seat -> seat.listensOn(member.getValue().addresses()))
                    .reduce((older, newer) -> newer);
            if (own.isPresent()) {
                ring = ring.with(own.get().givenTo(member.getKey().id()));
            } else if (configs(member.getValue()).findAny().isPresent()) {
                throw notReady(
                        "The nodelist has no entry with the address of " + member.getKey() + ", "
                                + String.join(",", member.getValue().addresses()) + ".",
                        "Start its agent with its ring0_addr as --ring-address.");
            }
        }
        return ring;
    }

    public void requireRepairable() {
        Ring ring = ring();
        requireReadable();
        for (RingSeat ghost : ring.config().ghosts()) {
            requireOff(ghost);
            ring.objectionToDropping(ghost, cluster.up()).ifPresent(objection -> {
                throw RefusalCode.NO_QUORUM.exception(
                        objection,
                        "Bring voters back, or drop those that are gone with 'holdfast cluster ring recover'.");
            });
        }
    }

    /** The seats that a recovery drops, once the caller has named exactly those. */
    public List<RingSeat> confirmedAbsent(List<String> without) {
        Ring ring = ring();
        requireReadable();
        if (ring.config().quorum(cluster.up()).quorate()) {
            throw notReady(
                    "The ring has enough votes: " + ring.config().quorum(cluster.up()) + ".",
                    "Use 'holdfast cluster repair' for ghosts, and 'holdfast node remove' for members.");
        }
        List<RingSeat> absent = ring.config().seats().stream()
                .filter(seat -> cluster.reachable().stream().noneMatch(seat::heldBy))
                .toList();
        absent.forEach(this::requireOff);
        List<String> names = absent.stream().map(RingSeat::label).toList();
        if (absent.isEmpty()) {
            throw notReady(
                    "Every voter's agent is reachable, so there is nobody to drop.",
                    "Restart the ring with 'holdfast cluster repair'.");
        } else if (!lowerCase(without).equals(lowerCase(names))) {
            throw RefusalCode.CONFIRMATION_REQUIRED.exception(
                    "The ring has " + ring.config().quorum(cluster.up()) + ". A recovery drops "
                            + String.join(", ", names)
                            + ". If they still run, there will be two rings, each with a quorum.",
                    "Make sure that they are off, then name them all: --without " + String.join(",", names));
        }
        return absent;
    }

    void requireReadable() {
        RingObstacles.unreadable(cluster).ifPresent(problem -> {
            throw notReady(problem, "Mend that, and try again. Nothing was changed.");
        });
    }

    private void requireOff(RingSeat seat) {
        if (cluster.partition().contains(seat.ringId())) {
            throw notReady(
                    seat.label() + " is running in the ring, but has no agent that answers.",
                    "Start an agent there with --ring, or stop its corosync.");
        }
    }

    private Ring ring() {
        return Optional.ofNullable(cluster.state().ring())
                .orElseThrow(() -> Ring.off().exception());
    }

    private Map<NodeRef, RingReport> reports() {
        Map<NodeRef, RingReport> reports = new LinkedHashMap<>();
        for (NodeRef node : cluster.state().members()) {
            RingReport report = cluster.ringOf(node)
                    .orElseThrow(() -> notReady(
                            node + " has not reported on corosync.", "Run its agent with --ring, or remove the node."));
            if (report.problem() != null) {
                throw notReady(node + ": " + report.problem(), "Mend that, and try again. Nothing was changed.");
            }
            reports.put(node, report);
        }
        return reports;
    }

    private static Stream<RingConfig> configs(RingReport report) {
        return Stream.of(
                        Optional.ofNullable(report.running()).map(RingReport.Running::configured),
                        Optional.ofNullable(report.file()))
                .flatMap(Optional::stream)
                .map(RingReport.Configured::config);
    }

    private static Set<String> lowerCase(List<String> names) {
        return names.stream().map(name -> name.strip().toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
    }

    private static RefusedException notReady(String detail, String hint) {
        return RefusalCode.RING_NOT_READY.exception(detail, hint);
    }
}
