package dev.holdfast.server.view;

import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.projections.audit.Search;
import dev.holdfast.projections.audit.Surroundings;
import dev.holdfast.projections.audit.Trail;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.StoredEvent;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The server's own log, up to where it stood when the question came. */
public final class LiveTrail implements Trail {
    private static final int PAGE = 1000;

    private final AuditIndex index;
    private final EventLog log;
    private final Surroundings present;
    private final long head;

    /** The views have to have reached {@code head}. */
    public LiveTrail(AuditIndex index, EventLog log, Surroundings present, long head) {
        this.index = index;
        this.log = log;
        this.present = present;
        this.head = head;
    }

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
        List<StoredEvent> page = index.search(search, 0, upTo, PAGE);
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
        return log.find(id).map(StoredEvent::decode);
    }

    @Override
    public Surroundings surroundings(long position) {
        return position == head ? present : Trail.super.surroundings(position);
    }
}
