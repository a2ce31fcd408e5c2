package dev.holdfast.server.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.server.settings.LaunchSettings;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/** Passes what a node tells one server on to the others, through a table. A server that is alone stores nothing. */
@Singleton
public final class SharedHeartbeats {
    private record Key(NodeId node, String kind) {}

    /** {@code at} only tells one reading from the next. */
    private record Stored(Key key, String instance, String at, String json) {}

    private final Sql sql;
    private final Peers peers;
    private final String self;
    private final Map<String, BiConsumer<NodeId, byte[]>> listeners = new ConcurrentHashMap<>();
    private final Map<Key, Object> unsent = new ConcurrentHashMap<>();
    private final Map<Key, String> taken = new ConcurrentHashMap<>();

    SharedHeartbeats(Sql sql, Peers peers, LaunchSettings launch) {
        this.sql = sql;
        this.peers = peers;
        this.self = launch.instance().id();
    }

    /** Returns what tells the other servers. Each reading replaces its node's last of that kind. */
    public <T> BiConsumer<NodeId, T> on(String kind, Class<T> type, BiConsumer<NodeId, T> listener) {
        listeners.put(kind, (node, json) -> listener.accept(node, Json.read(json, type)));
        return (node, reading) -> unsent.put(new Key(node, kind), reading);
    }

    public void exchange() {
        if (peers.isAlone()) {
            unsent.clear();
        } else {
            tell();
            listen();
        }
    }

    /** In one order, so that two servers cannot deadlock over the rows. */
    private void tell() {
        Map<Key, Object> news = new LinkedHashMap<>();
        unsent.keySet()
                .forEach(key -> Optional.ofNullable(unsent.remove(key)).ifPresent(reading -> news.put(key, reading)));
        if (!news.isEmpty()) {
            sql.update(
                    """
                    insert into node_readings select node, kind, ?, now(), reading
                    from unnest(?::text[], ?::text[], ?::bytea[]) news (node, kind, reading) order by node, kind
                    on conflict (node, kind) do update set run = excluded.run, at = excluded.at, reading = excluded.reading""",
                    self,
                    news.keySet().stream().map(key -> key.node().value()).toArray(String[]::new),
                    news.keySet().stream().map(Key::kind).toArray(String[]::new),
                    news.values().stream().map(Json::write).toArray(byte[][]::new));
        }
    }

    private void listen() {
        List<Stored> recent = sql.query(
                "select node, kind, at::text, convert_from(reading, 'UTF8'), run from node_readings where run <> ? and at > now() - interval '4 seconds'",
                row -> new Stored(
                        new Key(new NodeId(row.getString(1)), row.getString(2)),
                        row.getString(5),
                        row.getString(3),
                        row.getString(4)),
                self);
        for (Stored stored : recent) {
            BiConsumer<NodeId, byte[]> listener = listeners.get(stored.key().kind());
            if (listener != null && !stored.at().equals(taken.put(stored.key(), stored.at()))) {
                peers.hasAgents(stored.instance());
                listener.accept(stored.key().node(), stored.json().getBytes(UTF_8));
            }
        }
    }
}
