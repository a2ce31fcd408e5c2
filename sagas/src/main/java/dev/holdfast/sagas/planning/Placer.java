package dev.holdfast.sagas.planning;

import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.volume.LocalLimits;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.projections.volume.RepairsView;
import dev.holdfast.sagas.planning.ClusterView.DiskFacts;
import dev.holdfast.sagas.planning.ClusterView.NodeFacts;
import dev.holdfast.sagas.planning.ClusterView.ReplicaFacts;
import dev.holdfast.sagas.planning.ClusterView.VolumeFacts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Chooses where replicas go: filter the nodes, rank what is left, take the best. It counts its own choices, so one
 * placer can serve a whole round of planning. A refusal lists each node and why it was passed over.
 */
public final class Placer {
    private static final int NODES_EXPLAINED = 200;

    private final ClusterView view;
    private final Ids ids;
    private final Map<DiskId, Size> promised = new HashMap<>();
    private final Map<NodeId, Integer> rebuildsPlanned = new HashMap<>();

    public Placer(ClusterView view, Ids ids) {
        this.view = view;
        this.ids = ids;
    }

    /** Counts an earlier choice that the view does not show yet. */
    public void countIn(List<Placement> replicas, Size size) {
        replicas.forEach(replica -> promised.merge(replica.diskId(), size, Size::plus));
    }

    /** A node for each replica of a new volume. */
    public List<Placement> placeVolume(VolumeSpec spec) {
        List<NodeFacts> fit = view.nodes().stream()
                .filter(node -> objection(node, spec, spec.size()).isEmpty())
                .collect(Collectors.toCollection(ArrayList::new));
        if (fit.isEmpty() && spec.local()) {
            throw RefusalCode.NO_ROOM.exception(
                    "No pool takes a local volume of " + spec.size() + ". "
                            + explain(node -> objection(node, spec, spec.size())),
                    "Ask for less, delete a volume, start an agent with --zfs-pool, or raise overProvisionPercent.");
        } else if (fit.size() < spec.replicaCount()) {
            throw RefusalCode.NO_ROOM.exception(
                    spec.replicaCount() + " replicas of " + spec.size()
                            + " need as many nodes that fit, and there are " + fit.size() + ". "
                            + explain(node -> objection(node, spec, spec.size())),
                    "Ask for less" + (spec.nodeTags().isEmpty() ? "" : " or for other nodeTags")
                            + ", delete a volume, add a node, or raise overProvisionPercent.");
        }
        List<Placement> chosen = new ArrayList<>();
        while (chosen.size() < spec.replicaCount()) {
            NodeFacts best = Collections.min(
                    fit,
                    spreadFrom(chosen.stream().map(Placement::node).toList())
                            .thenComparing(emptiestFirst(spec.kind())));
            fit.remove(best);
            chosen.add(claim(best, spec, spec.size()));
        }
        return List.copyOf(chosen);
    }

    /** A node for one more replica, with a free rebuild slot. */
    public Placement placeRebuild(VolumeFacts volume) {
        if (volume.spec().local()) {
            throw RefusalCode.WRONG_KIND.exception(LocalLimits.CANNOT_MOVE, "Nothing is rebuilt.");
        }
        Comparator<NodeFacts> preference = Comparator.<NodeFacts, Boolean>comparing(node -> hasJustFailed(node, volume))
                .thenComparing(node -> node.intake() != ClusterView.Intake.PREFERRED)
                .thenComparing(spreadFrom(volume.inSyncNodes().stream()
                        .filter(node -> !view.isDraining(node))
                        .toList()))
                .thenComparing(node -> hasLeftover(node, volume))
                .thenComparing(node -> !node.node().equals(volume.attachedTo()))
                .thenComparing(emptiestFirst(volume.spec().kind()));
        NodeFacts best = view.nodes().stream()
                .filter(node -> rebuildObjection(node, volume).isEmpty())
                .min(preference)
                .orElseThrow(() -> RefusalCode.NO_ROOM.exception(
                        "No node can take another replica. " + explain(node -> rebuildObjection(node, volume)),
                        "It starts when one can."));
        rebuildsPlanned.merge(best.node().id(), 1, Integer::sum);
        return claim(best, volume.spec(), volume.needed());
    }

    /** One more replica, on the node that the volume is attached to. */
    Placement placeLocally(VolumeFacts volume, NodeRef attachedTo) {
        Optional<NodeFacts> node = view.find(attachedTo);
        Optional<String> objection =
                node.isEmpty() ? Optional.of("not a member") : rebuildObjection(node.get(), volume);
        if (objection.isPresent()) {
            throw RefusalCode.NO_ROOM.exception(
                    "No replica can move to " + attachedTo + ", where it is attached: " + objection.get() + ".",
                    "One moves when it can.");
        }
        rebuildsPlanned.merge(attachedTo.id(), 1, Integer::sum);
        return claim(node.orElseThrow(), volume.spec(), volume.needed());
    }

    private Optional<String> objection(NodeFacts node, VolumeSpec spec, Size needed) {
        if (node.awaySince() != null) {
            return Optional.of("unreachable");
        } else if (node.intake() == ClusterView.Intake.MAINTENANCE) {
            return Optional.of("in maintenance");
        } else if (node.intake() == ClusterView.Intake.CORDONED || node.intake() == ClusterView.Intake.DRAINING) {
            return Optional.of(TypeNames.spell(node.intake()));
        }
        List<Tag> lacking = spec.tagsMissingFrom(node.tags());
        if (!lacking.isEmpty()) {
            return Optional.of("lacks the tags " + lacking);
        }
        if (spec.local() && node.disks().stream().noneMatch(disk -> disk.kind() == VolumeKind.LOCAL)) {
            return Optional.of("has no ZFS pool");
        }
        Size free = roomiestDisk(node, spec.kind()).map(this::free).orElse(null);
        if (free == null && node.disks().stream().anyMatch(Placer::takesNoWrites)) {
            return Optional.of("a disk takes no writes, and no other has room");
        } else if (free == null) {
            return Optional.of("no disk is there that has minFreePercent ("
                    + view.settings().minFreePercent() + "%) really free");
        }
        String with = needed.exceeds(spec.size()) ? ", of " + needed + " with the snapshots" : "";
        return needed.exceeds(free) ? Optional.of("only " + free + " free" + with) : Optional.empty();
    }

    private Optional<String> rebuildObjection(NodeFacts node, VolumeFacts volume) {
        if (volume.inSyncNodes().contains(node.node())) {
            return Optional.of("already has a replica");
        }
        boolean slotFree =
                node.rebuilds() + rebuildsPlanned.getOrDefault(node.node().id(), 0)
                        < view.settings().rebuildsPerNode();
        return objection(node, volume.spec(), volume.needed())
                .or(() -> slotFree ? Optional.empty() : Optional.of("no free rebuild slot"));
    }

    private static boolean hasJustFailed(NodeFacts node, VolumeFacts volume) {
        RepairsView.Setback setback = volume.setback();
        return setback != null && node.node().id().equals(setback.target());
    }

    /** The node's last replica of this volume failed, or somebody wanted it off there. */
    private static boolean hasLeftover(NodeFacts node, VolumeFacts volume) {
        return volume.replicas().stream().map(ReplicaFacts::node).anyMatch(node.node()::equals);
    }

    private Comparator<NodeFacts> spreadFrom(List<NodeRef> taken) {
        return Comparator.comparingLong(view.zoneMatesAmong(taken));
    }

    private static boolean takesNoWrites(DiskFacts disk) {
        Inventory.DiskUsage usage = disk.usage();
        return usage != null && usage.fault() != null;
    }

    /** Reservations say what is promised; this says what is really left, which over-provisioning or other files may have eaten. */
    private boolean isAboveFloor(DiskFacts disk) {
        Inventory.DiskUsage usage = disk.usage();
        if (usage == null) {
            return true;
        }
        Size whole = disk.capacity().exceeds(usage.totalBytes()) ? usage.totalBytes() : disk.capacity();
        return usage.freeBytes().exceeds(Size.ZERO)
                && !whole.percent(view.settings().minFreePercent()).exceeds(usage.freeBytes());
    }

    private Comparator<NodeFacts> emptiestFirst(VolumeKind kind) {
        return Comparator.<NodeFacts>comparingLong(node -> -roomiestDisk(node, kind)
                        .map(this::free)
                        .orElse(Size.ZERO)
                        .bytes())
                .thenComparing(node -> node.node().name().value());
    }

    private Optional<DiskFacts> roomiestDisk(NodeFacts node, VolumeKind kind) {
        return node.disks().stream()
                .filter(disk -> disk.kind() == kind)
                .filter(disk -> !takesNoWrites(disk) && isAboveFloor(disk))
                .max(Comparator.comparingLong(disk -> free(disk).bytes()));
    }

    private Size free(DiskFacts disk) {
        return disk.capacity()
                .percent(view.settings().overProvisionPercent())
                .minus(disk.reserved())
                .minus(promised.getOrDefault(disk.id(), Size.ZERO));
    }

    private Placement claim(NodeFacts node, VolumeSpec spec, Size needed) {
        DiskId disk = roomiestDisk(node, spec.kind()).orElseThrow().id();
        promised.merge(disk, needed, Size::plus);
        return new Placement(ReplicaId.next(ids), node.node(), disk);
    }

    private String explain(Function<NodeFacts, Optional<String>> objection) {
        if (view.nodes().isEmpty()) {
            return "No node has joined.";
        }
        int more = view.nodes().size() - NODES_EXPLAINED;
        return view.nodes().stream()
                .limit(NODES_EXPLAINED)
                .map(node -> node.node() + ": " + objection.apply(node).orElse("fits"))
                .collect(Collectors.joining("; ", "", more > 0 ? "; and " + more + " more." : "."));
    }
}
