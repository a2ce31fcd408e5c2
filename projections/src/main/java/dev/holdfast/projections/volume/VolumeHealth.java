package dev.holdfast.projections.volume;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.holdfast.commands.event.RequestEvent.ControlPlaneOutage;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.value.ByteRanges;
import dev.holdfast.commands.value.TimeSpan;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeCondition;
import dev.holdfast.commands.volume.VolumeCondition.Code;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.projections.membership.UnreachableNodes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A volume's health as every answer gives it: what its events record of the replicas, and whether the nodes in use answer.
 *
 * <p>The planner and an upgrade's gate go by the record alone. They have their own rules for a node that is away, so a silent agent
 * starts no repair, and writes no event for each of its volumes.
 *
 * @param outage for a past moment at which nothing could be recorded. Nothing is repaired then, so only good health is in doubt.
 */
public record VolumeHealth(
        VolumeView volume,
        UnreachableNodes unreachable,
        @Nullable ControlPlaneOutage outage) {
    public VolumeHealth(VolumeView volume, UnreachableNodes unreachable) {
        this(volume, unreachable, null);
    }

    /** {@code VolumeSearch} has the same rule in SQL. */
    public Health value() {
        if (volume.health() != Health.HEALTHY) {
            return volume.health();
        }
        return !unreachableNodes().isEmpty() ? Health.DEGRADED : outage != null ? Health.UNKNOWN : Health.HEALTHY;
    }

    public List<NodeRef> unreachableNodes() {
        return volume.nodesInUse().stream().filter(unreachable::has).toList();
    }

    /** The in-sync replicas whose node answers. */
    public int reachableInSync() {
        return (int) in(ReplicaState.IN_SYNC).stream()
                .filter(replica -> !unreachable.has(replica.placement().node()))
                .count();
    }

    /** The gravest first. A healthy volume has only those of its schedules. */
    public List<VolumeCondition> conditions() {
        List<VolumeCondition> all = new ArrayList<>();
        if (volume.state() == VolumeState.DELETING) {
            return ofNodes();
        } else if (volume.health() == Health.UNKNOWN) {
            all.add(new VolumeCondition(
                    Code.CREATING, "It can be used once every replica has been created.", volume.createdAt()));
        } else if (volume.health() == Health.FAULTED) {
            all.add(new VolumeCondition(Code.FAULTED, fault(), recordedAt()));
        }
        if (outage != null) {
            all.add(new VolumeCondition(
                    Code.CONTROL_PLANE_AWAY,
                    "The control plane was away until " + TimeSpan.show(outage.until())
                            + ", so the log may lack what happened.",
                    outage.from()));
        }
        VolumeView.AttachmentView attachment = volume.attachment();
        if (attachment != null && attachment.heldSince() != null) {
            all.add(new VolumeCondition(
                    Code.IO_HELD,
                    "Too few replicas answer " + attachment.node()
                            + ", so I/O waits for up to holdIoSeconds. Bring back "
                            + nodesOf(in(ReplicaState.IN_SYNC), " or ") + ", or mend the network.",
                    attachment.heldSince()));
        }
        all.addAll(ofDisputes());
        Instant suspected = volume.scrubs().suspectedSince();
        if (suspected != null) {
            all.add(new VolumeCondition(
                    Code.DAMAGE_SUSPECTED,
                    "A snapshot is damaged on a replica. Holdfast scrubs the volume once every replica is in sync and no export runs.",
                    suspected));
        }
        all.addAll(ofNodes());
        if (volume.health() == Health.DEGRADED || volume.health() == Health.FAULTED) {
            all.addAll(ofShortage());
        }
        if (volume.health() == Health.DEGRADED) {
            all.addAll(ofResync());
        }
        all.addAll(ScheduleConditions.of(volume));
        return all;
    }

    /** The conditions that no event of the volume tells of. */
    public List<VolumeCondition> ofNodes() {
        List<VolumeCondition> all = new ArrayList<>();
        VolumeView.AttachmentView attachment = volume.attachment();
        if (attachment != null && unreachable.has(attachment.node())) {
            all.add(ofNode(
                    Code.ATTACHED_NODE_UNREACHABLE,
                    attachment.node(),
                    "where it is attached",
                    volume.spec().local()
                            ? ""
                            : " If it stays away, move the volume: holdfast volume attach " + volume.name()
                                    + " --node NODE --replaces " + attachment.id()));
        }
        for (ReplicaView replica : in(ReplicaState.IN_SYNC)) {
            NodeRef node = replica.placement().node();
            if (unreachable.has(node)) {
                all.add(ofNode(
                        Code.REPLICA_NODE_UNREACHABLE,
                        node,
                        "which holds a replica",
                        reachableInSync() == 0 ? "" : " If it is gone for good: holdfast node remove " + node));
            }
        }
        return all;
    }

    private VolumeCondition ofNode(Code code, NodeRef node, String role, String otherwise) {
        return new VolumeCondition(
                code,
                node + ", " + role + ", is unreachable. Start its agent, or mend the network." + otherwise,
                requireNonNull(unreachable.since(node)));
    }

    private String fault() {
        List<ReplicaView> holders = in(ReplicaState.IN_SYNC);
        if (holders.isEmpty()) {
            return "No in-sync replica can be used. None can come back, so salvage an older replica, or delete the volume.";
        }
        boolean allAway = holders.stream()
                .allMatch(holder -> unreachable.has(holder.placement().node()));
        List<ReplicaView> away = holders.stream()
                .filter(holder -> unreachable.has(holder.placement().node()))
                .toList();
        return "No in-sync replica can be used. Bring back " + nodesOf(away.isEmpty() ? holders : away, " or ")
                + ", with its disk."
                + (allAway
                        ? ""
                        : " For a node that is there, 'holdfast node get' says what is wrong with the replica's files.")
                + (in(ReplicaState.FAILED).isEmpty() ? "" : " Failing that, salvage an older replica.");
    }

    private List<VolumeCondition> ofShortage() {
        int missing = volume.spec().replicaCount() - in(ReplicaState.IN_SYNC).size();
        if (missing <= 0) {
            return List.of();
        }
        List<VolumeCondition> all = new ArrayList<>();
        boolean faulted = volume.health() == Health.FAULTED;
        for (ReplicaView replica : in(ReplicaState.FAILED)) {
            all.add(new VolumeCondition(
                    Code.REPLICA_FAILED,
                    "The replica on " + replica.placement().node() + " has failed. "
                            + (faulted
                                    ? "To see what going on from it would lose: holdfast volume salvage "
                                            + volume.name() + " " + replica.id()
                                    : prospectOf(replica)),
                    requireNonNullElse(replica.droppedAt(), replica.since())));
        }
        for (ReplicaView replica : in(ReplicaState.REBUILDING)) {
            all.add(new VolumeCondition(
                    Code.REBUILDING,
                    "A replica is being rebuilt on " + replica.placement().node() + ". Wait for the copy to end.",
                    replica.since()));
        }
        if (!faulted && all.size() < missing) {
            all.add(new VolumeCondition(
                    Code.REPLICA_MISSING,
                    "It has " + in(ReplicaState.IN_SYNC).size() + " of "
                            + volume.spec().replicaCount()
                            + " replicas. Holdfast rebuilds the rest, one at a time, on nodes with room. If there are none, add a node or lower the replica count.",
                    recordedAt()));
        }
        return all;
    }

    private String prospectOf(ReplicaView failed) {
        if (volume.repairs()
                .running()
                .filter(repair -> repair.replicaId().equals(failed.id()))
                .isPresent()) {
            return "It is catching up.";
        }
        return (volume.rejoins().stream().anyMatch(rejoin -> rejoin.replicaId().equals(failed.id()))
                        ? "It catches up when it is back. Otherwise it"
                        : "It")
                + " is kept until another is in sync, whose rebuild waits for replenishAfterSeconds and for a node with room.";
    }

    private List<VolumeCondition> ofDisputes() {
        Instant since = volume.scrubs().disputedSince();
        // Damage that could be anywhere puts all of the volume in dispute, and no write ends that.
        String remedy =
                volume.spec().size().exceeds(ByteRanges.size(volume.scrubs().disputed()))
                        ? "Write it again or delete its snapshot, and then scrub. Or name"
                        : "Check the data, and then name";
        return since == null
                ? List.of()
                : List.of(new VolumeCondition(
                        Code.DATA_IN_DISPUTE,
                        "Data is damaged, and nothing shows which copy is right: "
                                + ByteRanges.describe(volume.scrubs().disputed())
                                + ". " + remedy + " the replica to keep: holdfast volume scrub "
                                + volume.name() + " --prefer NODE",
                        since));
    }

    private List<VolumeCondition> ofResync() {
        List<ReplicaView> diverged =
                in(ReplicaState.IN_SYNC).stream().filter(ReplicaView::resyncing).toList();
        return diverged.isEmpty()
                ? List.of()
                : List.of(new VolumeCondition(
                        Code.RESYNCING,
                        "Writes that were never flushed may differ on " + nodesOf(diverged, " and ")
                                + ". Wait until Holdfast has made the replicas equal.",
                        recordedAt()));
    }

    private Instant recordedAt() {
        return requireNonNullElse(volume.healthSince(), volume.createdAt());
    }

    private List<ReplicaView> in(ReplicaState state) {
        return volume.replicas().stream()
                .filter(replica -> replica.state() == state)
                .toList();
    }

    private static String nodesOf(List<ReplicaView> replicas, String conjunction) {
        return replicas.stream()
                .map(replica -> replica.placement().node().toString())
                .collect(Collectors.joining(conjunction));
    }
}
