package dev.holdfast.server.views.audit;

import dev.holdfast.api.http.LogEntry;
import dev.holdfast.projections.audit.Search;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Searches the audit trail. Each filter has an index that ends in the position, so a page costs the same however long the log is. */
@Singleton
public final class AuditIndex {
    private final Sql sql;
    private final EventLog log;

    AuditIndex(Sql sql, EventLog log) {
        this.sql = sql;
        this.log = log;
    }

    /** The first matches after one position and up to another, which the views have to have reached. */
    public List<LogEntry> search(Search search, long after, long upTo, int limit) {
        if (search.equals(Search.ALL)) {
            return log.after(after, limit).stream()
                    .filter(event -> event.position() <= upTo)
                    .toList();
        }
        return matches(search, after, upTo, "position", limit);
    }

    /** The last matches up to a position, which the views have to have reached, newest first. */
    public List<LogEntry> latest(Search search, long upTo, int limit) {
        List<LogEntry> found = new ArrayList<>(matches(search, 0, upTo, "position desc", limit));
        Collections.reverse(found);
        return found;
    }

    private List<LogEntry> matches(Search search, long after, long upTo, String order, int limit) {
        Map<String, @Nullable Object> conditions = new LinkedHashMap<>();
        conditions.put("nodes @> array[?::text]", search.node());
        conditions.put("actor = ?", search.actor());
        conditions.put("initiator = ?", search.initiatedBy());
        // Only a plain equality lets the index give the order too.
        if (search.types().size() == 1) {
            conditions.put("type = ?", search.types().get(0));
        } else if (!search.types().isEmpty()) {
            conditions.put("type = any(?::text[])", search.types().toArray(String[]::new));
        }
        conditions.put("time >= ?", inUtc(search.since()));
        conditions.put("time <= ?", inUtc(search.until()));
        conditions.put("volume = ?", search.volume());
        conditions.put("operation = ?", search.operation());
        conditions.put("position > ?", after);
        conditions.put("position <= ?", upTo);
        conditions.values().removeIf(Objects::isNull);
        return log.at(sql.query(
                "select position from view_audit where " + String.join(" and ", conditions.keySet()) + " order by "
                        + order + " limit " + limit,
                row -> row.getLong(1),
                conditions.values().toArray()));
    }

    /** The position of the event that was stamped last, at or before the time. */
    public Optional<Long> lastBy(Instant time, long upTo) {
        return sql.first(
                "select position from view_audit where time <= ? and position <= ? order by time desc, position desc limit 1",
                row -> row.getLong(1),
                inUtc(time),
                upTo);
    }

    private static @Nullable OffsetDateTime inUtc(@Nullable Instant time) {
        return time == null ? null : time.atOffset(ZoneOffset.UTC);
    }
}
