package dev.holdfast.sagas.recovery;

import dev.holdfast.aggregates.cluster.ClusterRules;
import dev.holdfast.aggregates.cluster.state.Cluster;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.aggregates.node.NodeStanding;
import dev.holdfast.aggregates.volume.state.OutlineFold;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.NameEvent.NameClaimed;
import dev.holdfast.commands.event.NameEvent.NameReleased;
import dev.holdfast.commands.event.RecoveryEvent.ClusterRecovered;
import dev.holdfast.commands.event.RecoveryEvent.VolumeAdopted;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.recovery.ClusterOutline;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.value.VolumeName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** What a history comes to, folded in memory. Of a volume that is gone, only its ID is kept. */
public final class HistoryState {
    private final ClusterRules rules = new ClusterRules();
    private final Set<EventId> sought;
    private final Set<EventId> found = new HashSet<>();
    private final Map<VolumeId, OutlineFold> volumes = new LinkedHashMap<>();
    private final Set<VolumeId> gone = new HashSet<>();
    private final Map<NodeId, NodeStanding> nodes = new HashMap<>();
    private final Map<VolumeName, VolumeId> names = new LinkedHashMap<>();
    private Cluster cluster = rules.initial();
    private int generation = 1;
    private long position;

    /** Only the {@code sought} events can be asked about afterwards. */
    public HistoryState(Set<EventId> sought) {
        this.sought = sought;
    }

    public static ClusterOutline outline(Settings settings, ClusterState state, Map<NodeId, NodeStanding> nodes) {
        List<ClusterOutline.Standing> standings = state.members().stream()
                .map(node -> {
                    NodeStanding standing = nodes.getOrDefault(node.id(), NodeStanding.OPEN);
                    return new ClusterOutline.Standing(node.id(), standing.cordoned(), standing.zone());
                })
                .filter(standing -> standing.cordoned() || standing.zone() != null)
                .toList();
        return new ClusterOutline(
                settings,
                state.members(),
                state.removed(),
                state.ring(),
                standings,
                state.latestUpgrade()
                        .filter(Upgrade::open)
                        .map(Upgrade::withoutProgress)
                        .orElse(null),
                state.schedules().isEmpty() ? null : state.schedules());
    }

    public void add(Logged logged) {
        Event event = logged.event();
        position = logged.position();
        if (sought.contains(logged.recorded().id())) {
            found.add(logged.recorded().id());
        }
        if (logged.aggregateType() == AggregateType.VOLUME) {
            addToVolume(new VolumeId(logged.aggregateId()), logged);
        } else if (logged.aggregateType() == AggregateType.NODE) {
            nodes.compute(
                    new NodeId(logged.aggregateId()),
                    (id, standing) -> Objects.requireNonNullElse(standing, NodeStanding.OPEN)
                            .on(logged.recorded()));
        } else if (logged.aggregateType() == AggregateType.CLUSTER) {
            cluster = rules.evolve(cluster, logged.recorded());
            generation = event instanceof ClusterRecovered recovered ? recovered.generation() : generation;
        } else if (event instanceof NameClaimed claimed) {
            names.put(claimed.name(), claimed.volumeId());
        } else if (event instanceof NameReleased released) {
            names.remove(released.name());
        }
    }

    public Optional<ClusterId> clusterId() {
        return Optional.ofNullable(cluster.id());
    }

    public ClusterOutline outline() {
        return outline(cluster.settings(), cluster.state(), nodes);
    }

    boolean holds(EventId event) {
        return found.contains(event);
    }

    Map<VolumeId, OutlineFold> volumes() {
        return volumes;
    }

    boolean isGone(VolumeId volume) {
        return gone.contains(volume);
    }

    /** Every node that has been described. */
    Map<NodeId, NodeStanding> nodes() {
        return nodes;
    }

    Map<VolumeName, VolumeId> names() {
        return names;
    }

    int generation() {
        return generation;
    }

    public long position() {
        return position;
    }

    /** What follows a volume's end, such as the deletion of a stray file, says nothing of the volume. An adoption does. */
    private void addToVolume(VolumeId id, Logged logged) {
        if (logged.event() instanceof VolumeAdopted) {
            gone.remove(id);
        }
        if (!gone.contains(id)) {
            OutlineFold next = volumes.getOrDefault(id, OutlineFold.BLANK).on(logged);
            volumes.put(id, next);
            if (next.isGone()) {
                volumes.remove(id);
                gone.add(id);
            }
        }
    }
}
