package dev.holdfast.server.views;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** Which volumes have had events lately. Every node asks every few seconds, so the log is read once for all of them. */
@Singleton
public final class ChangedVolumes {
    private static final int KEPT = 20_000;

    /** {@code position} is that of its last event, and {@code nodes} has the IDs of those that then had its replicas. */
    public record Change(VolumeId volumeId, long position, String nodes) {
        public boolean isOn(NodeId node) {
            return nodes.contains(node.value());
        }
    }

    private final Sql sql;
    private final NavigableMap<Long, Change> recent = new TreeMap<>();
    private long from = Long.MAX_VALUE;
    private long upTo;

    ChangedVolumes(Sql sql) {
        this.sql = sql;
    }

    /** At least those between the two positions, and some more than once. The views have to have reached the second. */
    public List<Change> between(long after, long reached) {
        return remembered(after, reached).orElseGet(() -> read(after, reached));
    }

    private synchronized Optional<List<Change>> remembered(long after, long reached) {
        if (from == Long.MAX_VALUE || reached - upTo > KEPT) {
            recent.clear();
            from = reached;
        } else if (upTo < reached) {
            read(upTo, reached).forEach(change -> recent.put(change.position(), change));
        }
        upTo = Math.max(upTo, reached);
        while (recent.size() > KEPT) {
            from = recent.pollFirstEntry().getKey();
        }
        return after < from
                ? Optional.empty()
                : Optional.of(List.copyOf(recent.tailMap(after, false).values()));
    }

    private List<Change> read(long after, long reached) {
        return sql.query(
                "select id, last, nodes from (select aggregate_id as id, max(position) as last from events where position > ? and position <= ? and aggregate_type = 'volume' group by 1) changed join view_volumes using (id)",
                row -> new Change(new VolumeId(row.getString(1)), row.getLong(2), row.getString(3)),
                after,
                reached);
    }
}
