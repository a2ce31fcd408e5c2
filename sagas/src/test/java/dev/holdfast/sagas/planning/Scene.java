package dev.holdfast.sagas.planning;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Inventory.DiskUsage;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.projections.volume.RejoinView;
import dev.holdfast.projections.volume.RepairsView.Setback;
import dev.holdfast.projections.volume.ScrubsView;
import dev.holdfast.sagas.planning.ClusterView.DiskFacts;
import dev.holdfast.sagas.planning.ClusterView.NodeFacts;
import dev.holdfast.sagas.planning.ClusterView.ReplicaFacts;
import dev.holdfast.sagas.planning.ClusterView.VolumeFacts;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A cluster as the planner sees it, set up one fact at a time. Nodes are named by letters, and sizes are in GiB. */
final class Scene {
    static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

    final Ids ids = new Ids(new SplittableRandom(1));
    final Map<String, Node> nodes = new TreeMap<>();
    final List<Volume> volumes = new ArrayList<>();
    Instant now = START;
    int rebuildsPerNode = 5;
    int replenishAfterSeconds = 600;
    int overProvisionPercent = 100;

    final class Node {
        final NodeRef ref;
        final List<DiskFacts> disks = new ArrayList<>();
        Tag zone;
        boolean scrubs = true;
        List<Tag> tags = List.of();
        Instant awaySince;
        int rebuilds;
        ClusterView.Intake intake = ClusterView.Intake.OPEN;

        private Node(String name) {
            ref = new NodeRef(NodeId.next(ids), new NodeName(name));
        }

        /** {@code reallyFree} is null for a disk whose usage has not been reported. */
        DiskId addDisk(int capacity, int reserved, Integer reallyFree) {
            DiskId id = DiskId.next(ids);
            Size size = Size.gibibytes(capacity);
            disks.add(new DiskFacts(
                    id,
                    size,
                    Size.gibibytes(reserved),
                    reallyFree == null ? null : new DiskUsage(id, "", size, Size.gibibytes(reallyFree)),
                    VolumeKind.REPLICATED));
            return id;
        }

        DiskId setDisk(int capacity, int reserved, Integer reallyFree) {
            disks.clear();
            return addDisk(capacity, reserved, reallyFree);
        }
    }

    final class Volume {
        final VolumeId id = VolumeId.next(ids);
        final List<ReplicaFacts> replicas = new ArrayList<>();
        final List<RejoinView> rejoins = new ArrayList<>();
        final VolumeSpec spec;
        boolean faulted;
        boolean busy;
        NodeRef attachedTo;
        NodeRef repairHost;
        Instant disturbedAt;
        Setback setback;
        Size snapshots = Size.ZERO;

        private Volume(VolumeSpec spec) {
            this.spec = spec;
        }

        ReplicaId add(String node, ReplicaState state, boolean resyncing) {
            ReplicaId replica = ReplicaId.next(ids);
            replicas.add(new ReplicaFacts(replica, node(node).ref, state, resyncing, now));
            return replica;
        }

        ScrubsView scrubs = ScrubsView.NONE;

        VolumeFacts facts() {
            Health health = faulted ? Health.FAULTED : Health.DEGRADED;
            return new VolumeFacts(
                    id,
                    spec,
                    spec.size().plus(snapshots),
                    health,
                    busy,
                    attachedTo,
                    repairHost,
                    List.copyOf(replicas),
                    List.copyOf(rejoins),
                    disturbedAt,
                    setback,
                    scrubs);
        }
    }

    /** Each node starts with one empty disk of 100. */
    Scene(String names) {
        letters(names).forEach(name -> nodes.computeIfAbsent(name, Node::new).addDisk(100, 0, null));
    }

    static VolumeSpec spec(int size, int replicaCount, String... tags) {
        return new VolumeSpec(
                Size.gibibytes(size),
                replicaCount,
                Map.of(),
                Stream.of(tags).map(Tag::new).toList());
    }

    Node node(String name) {
        return nodes.get(name);
    }

    void zone(String zone, String names) {
        letters(names).forEach(name -> node(name).zone = new Tag(zone));
    }

    void lose(String names) {
        letters(names).forEach(name -> node(name).awaySince = now);
    }

    /** A detached volume of size 10. */
    Volume volume(int replicaCount, String inSyncOn) {
        return volume(spec(10, replicaCount), inSyncOn);
    }

    Volume volume(VolumeSpec spec, String inSyncOn) {
        Volume volume = new Volume(spec);
        letters(inSyncOn).forEach(name -> volume.add(name, ReplicaState.IN_SYNC, false));
        volumes.add(volume);
        return volume;
    }

    void pass(int seconds) {
        now = now.plusSeconds(seconds);
    }

    Placer placer() {
        return new Placer(view(), ids);
    }

    Plan plan() {
        return RepairPlanner.plan(view(), ids);
    }

    private ClusterView view() {
        return new ClusterView(
                now,
                new Settings(rebuildsPerNode, 0, replenishAfterSeconds, overProvisionPercent, 5, 600, null, null, null),
                nodes.values().stream()
                        .map(node -> new NodeFacts(
                                node.ref,
                                node.zone,
                                node.tags,
                                node.awaySince,
                                List.copyOf(node.disks),
                                node.rebuilds,
                                node.intake,
                                node.scrubs))
                        .toList(),
                volumes.stream().map(Volume::facts).toList());
    }

    private static List<String> letters(String names) {
        return names.chars().mapToObj(Character::toString).toList();
    }
}
