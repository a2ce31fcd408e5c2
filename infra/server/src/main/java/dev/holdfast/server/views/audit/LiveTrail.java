package dev.holdfast.server.views.audit;

import dev.holdfast.api.http.LogEntry;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.projections.audit.Search;
import dev.holdfast.projections.audit.Surroundings;
import dev.holdfast.projections.audit.Trail;
import dev.holdfast.server.log.EventLog;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The server's own log, up to where it stood when the question came. The views have to have reached {@code head}. */
public record LiveTrail(AuditIndex index, EventLog log, Surroundings present, long head) implements Trail {
    private static final int PAGE = 1000;

    @Override
    public Mark last() {
        return at(head);
    }

    @Override
    public Mark at(long position) {
        return new Mark(position, log.after(position - 1, 1).get(0).time());
    }

    @Override
    public Optional<Mark> lastBy(Instant time) {
        return index.lastBy(time, head).map(this::at);
    }

    @Override
    public void scan(Search search, long upTo, Consumer<Logged> action) {
        List<LogEntry> page = index.search(search, 0, upTo, PAGE);
        while (true) {
            page.forEach(event -> action.accept(event.decode()));
            if (page.size() < PAGE) {
                return;
            }
            page = index.search(search, page.get(PAGE - 1).position(), upTo, PAGE);
        }
    }

    @Override
    public Optional<Logged> find(EventId id) {
        return log.find(id).map(LogEntry::decode);
    }

    @Override
    public Surroundings surroundings(long position) {
        return position == head ? present : Trail.super.surroundings(position);
    }
}
