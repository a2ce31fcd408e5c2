package simulation;

import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.projections.audit.Search;
import dev.holdfast.projections.audit.Trail;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A simulated log, as a trail. */
record ListTrail(List<Logged> log) implements Trail {
    @Override
    public Mark last() {
        return at(log.size());
    }

    @Override
    public Mark at(long position) {
        return new Mark(position, log.get((int) position - 1).time());
    }

    @Override
    public Optional<Mark> lastBy(Instant time) {
        return log.stream()
                .filter(logged -> !logged.time().isAfter(time))
                .reduce((first, second) -> second)
                .map(logged -> at(logged.position()));
    }

    @Override
    public void scan(Search search, long upTo, Consumer<Logged> action) {
        log.stream().limit(upTo).filter(search::matches).forEach(action);
    }

    @Override
    public Optional<Logged> find(EventId id) {
        return log.stream().filter(logged -> logged.recorded().id().equals(id)).findFirst();
    }
}
