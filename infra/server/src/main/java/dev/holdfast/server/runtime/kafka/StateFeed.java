package dev.holdfast.server.runtime.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.membership.UnreachableNodes;
import dev.holdfast.projections.store.Views;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.peers.Peers;
import dev.holdfast.server.support.Secrets;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Keeps {@code holdfast.state} equal to the views.
 *
 * <p>It stores no position. After a start, a failure or a loss it reads the topic, and publishes what differs, with a tombstone
 * for what is gone. From then on it looks only at what new events name. So the topic is also mended after it was lost,
 * and after a recovery.
 */
@Singleton
public final class StateFeed {

    private static final int PAGE = 500;
    /** Longer than a producer tries to deliver a record. */
    private static final Duration SECOND_LOOK = Duration.ofSeconds(10);

    /** The topic as far as this cluster has written it, with a digest of each key's state. */
    private record TopicState(
            FeedConnection.Channel connection,
            Producer<byte[], byte[]> producer,
            CloudEvents records,
            Map<String, String> digests) {}

    private final KafkaClients clients;
    private final FeedConnection events;
    private final ViewReader views;
    private final Sql sql;
    private final RecoveryState recoveryState;
    private final Peers peers;
    private @Nullable TopicState topic;
    private List<String> instances = List.of();
    private @Nullable Long secondLookAtNanos;
    private long position;

    /** As the volumes on the topic have them. A node's silence changes their health without an event of theirs. */
    private UnreachableNodes unreachable = UnreachableNodes.NONE;

    StateFeed(
            KafkaClients clients,
            FeedConnection events,
            ViewReader views,
            Sql sql,
            RecoveryState recoveryState,
            Peers peers) {
        this.peers = peers;
        this.recoveryState = recoveryState;
        this.clients = clients;
        this.events = events;
        this.views = views;
        this.sql = sql;
    }

    public void tick() {
        FeedConnection.Channel connection = events.current().orElse(null);
        if (!peers.leads() || mayHaveBeenOverwritten()) {
            disconnect();
        }
        if (!peers.leads() || connection == null || recoveryState.isHeld()) {
            return;
        }
        try {
            TopicState current = topic;
            if (current == null
                    || !current.connection().equals(connection)
                    || !current.records().equals(events.records())) {
                disconnect();
                compareAll(connection);
            } else {
                follow(current);
            }
        } catch (RuntimeException e) {
            disconnect();
            throw e;
        }
    }

    /** Only the leader publishes. But one that was frozen may send old states as it thaws and is listed again. */
    private boolean mayHaveBeenOverwritten() {
        List<String> before = instances;
        instances = peers.instances();
        Long due = secondLookAtNanos;
        if (!peers.isAlone() && !before.containsAll(instances)) {
            secondLookAtNanos = System.nanoTime() + SECOND_LOOK.toNanos();
            return true;
        }
        if (due != null && System.nanoTime() - due > 0) {
            secondLookAtNanos = null;
            return true;
        }
        return false;
    }

    private void compareAll(FeedConnection.Channel connection) {
        CloudEvents records = events.records();
        Map<String, String> digests = new HashMap<>();
        clients.readAll(Topics.STATE, record -> {
            if (record.key() != null) {
                digests.compute(
                        new String(record.key(), UTF_8),
                        (key, older) -> records.own(record)
                                .map(event -> digest(event.path("generation").asInt(), event.path("data")))
                                .orElse(null));
            }
        });
        TopicState fresh = new TopicState(connection, clients.producer(), records, digests);
        topic = fresh;
        long reached = views.read(Views::position);
        List<NodeView> nodes = views.peek(Views::nodes);
        unreachable = UnreachableNodes.among(nodes);
        List<StateEntry> all = new ArrayList<>(entriesOf(nodes));
        for (List<VolumeView> page = volumesAfter("");
                !page.isEmpty();
                page = volumesAfter(page.get(page.size() - 1).name().value())) {
            page.forEach(volume -> all.add(StateEntry.of(volume, unreachable)));
        }
        publish(fresh, reached, all, digests.keySet());
    }

    private void follow(TopicState current) {
        long reached = views.peek(Views::position);
        if (reached <= position) {
            return;
        }
        List<String> volumes = sql.query(
                "select distinct aggregate_id from events where position > ? and position <= ? and aggregate_type = 'volume'",
                row -> row.getString(1),
                position,
                reached);
        List<NodeView> nodes = views.peek(Views::nodes);
        UnreachableNodes before = unreachable;
        unreachable = UnreachableNodes.among(nodes);
        Map<VolumeId, VolumeView> changed = new LinkedHashMap<>();
        views.peek(now -> now.volumes(volumes.stream().map(VolumeId::new).toList()))
                .forEach(volume -> changed.put(volume.id(), volume));
        views.peek(now -> now.volumesTouching(unreachable.changedFrom(before)))
                .forEach(volume -> changed.put(volume.id(), volume));
        List<StateEntry> present = Stream.concat(
                        entriesOf(nodes).stream(),
                        changed.values().stream()
                                .filter(VolumeView::exists)
                                .map(volume -> StateEntry.of(volume, unreachable)))
                .toList();
        Set<String> looked = new HashSet<>(volumes);
        current.digests().keySet().stream()
                .filter(key -> key.startsWith("node-"))
                .forEach(looked::add);
        publish(current, reached, present, looked);
    }

    /** Whichever of {@code looked} is on the topic and not {@code present} is gone. */
    private void publish(TopicState current, long reached, List<StateEntry> present, Set<String> looked) {
        Set<String> gone = new TreeSet<>(looked);
        present.forEach(entry -> gone.remove(entry.id()));
        List<ProducerRecord<byte[], byte[]>> changes = new ArrayList<>();
        for (String id : gone) {
            if (current.digests().remove(id) != null) {
                changes.add(CloudEvents.tombstone(id));
            }
        }
        for (StateEntry entry : present) {
            String digest = digest(current.records().generation(), entry.data());
            if (!digest.equals(current.digests().put(entry.id(), digest))) {
                changes.add(current.records().state(entry, reached, Instant.now()));
            }
        }
        KafkaClients.sendAll(current.producer(), changes);
        position = reached;
        peers.publishedState(reached);
    }

    private List<VolumeView> volumesAfter(String name) {
        return views.peek(now -> now.volumes(name, PAGE));
    }

    private List<StateEntry> entriesOf(List<NodeView> nodes) {
        ClusterState cluster = views.peek(Views::cluster).orElseThrow().state();
        return nodes.stream().map(node -> StateEntry.of(cluster, node)).toList();
    }

    private static String digest(int generation, Object data) {
        return Secrets.hash(generation + new String(Json.write(data), UTF_8));
    }

    private void disconnect() {
        TopicState old = topic;
        topic = null;
        if (old != null) {
            old.producer().close(Duration.ZERO);
        }
    }
}
