package dev.holdfast.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdfast.api.audit.BadExportException;
import dev.holdfast.api.audit.ExportReader;
import dev.holdfast.api.http.LogEntry;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.value.Text;
import dev.holdfast.host.file.FileErrors;
import dev.holdfast.projections.audit.Search;
import dev.holdfast.projections.audit.Trail;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** An export, as a trail. Each question to it is one pass over the file, which checks the chain again and holds one event at a time. */
public final class ExportTrail implements Trail {
    private final Path file;
    private @Nullable LogEntry last;

    public ExportTrail(Path file) {
        this.file = file;
    }

    @Override
    public Mark last() {
        return markOf(lastEntry());
    }

    LogEntry lastEntry() {
        if (last == null) {
            read(entry -> {});
        }
        return requireNonNull(last);
    }

    @Override
    public Mark at(long position) {
        return markOf(find(entry -> entry.position() == position).orElseThrow());
    }

    @Override
    public Optional<Mark> lastBy(Instant time) {
        List<LogEntry> best = new ArrayList<>(1);
        read(entry -> {
            if (!entry.time().isAfter(time)
                    && (best.isEmpty() || !entry.time().isBefore(best.get(0).time()))) {
                best.clear();
                best.add(entry);
            }
        });
        return best.stream().findAny().map(ExportTrail::markOf);
    }

    @Override
    public void scan(Search search, long upTo, Consumer<Logged> action) {
        search(search, 0, upTo, (entry, logged) -> action.accept(logged));
    }

    /** Decoding is most of the cost, so an event that lacks the very type or name that is looked for is passed over as it is. */
    public void search(Search search, long after, long upTo, BiConsumer<LogEntry, Logged> action) {
        Text named = search.operation() != null ? search.operation() : search.volume();
        read(entry -> {
            if (entry.position() > after
                    && entry.position() <= upTo
                    && (search.types().isEmpty() || search.types().contains(entry.type()))
                    && (named == null || new String(entry.metadata(), UTF_8).contains(named.value()))) {
                Logged logged = decode(entry);
                if (search.matches(logged)) {
                    action.accept(entry, logged);
                }
            }
        });
    }

    @Override
    public Optional<Logged> find(EventId id) {
        return find(entry -> entry.id().equals(id.value())).map(this::decode);
    }

    private Optional<LogEntry> find(Predicate<LogEntry> wanted) {
        List<LogEntry> found = new ArrayList<>(1);
        read(entry -> {
            if (wanted.test(entry)) {
                found.add(entry);
            }
        });
        return found.stream().findFirst();
    }

    private void read(Consumer<LogEntry> action) {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw Failure.badInput(file + " is not a plain file. An export is read more than once, so save it first.");
        }
        try (InputStream in = open(file)) {

            new ExportReader(in).forEach(action.andThen(entry -> last = entry));
        } catch (BadExportException e) {
            throw Failure.badInput(file + ": " + e.getMessage());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Logged decode(LogEntry entry) {
        try {
            return entry.decode();
        } catch (RuntimeException e) {
            throw Failure.badInput(file + ": The event at position " + entry.position() + " ("
                    + Refusal.quote(entry.type()) + ") cannot be read. A later release may have written it.");
        }
    }

    private static Mark markOf(LogEntry entry) {
        return new Mark(entry.position(), entry.time());
    }

    static InputStream open(Path file) {
        try {
            if (Files.isDirectory(file)) {
                throw Failure.badInput(file + " is a directory.");
            }
            return Files.newInputStream(file);
        } catch (IOException e) {
            throw Failure.badInput(file + ": " + FileErrors.cause(e) + ".");
        }
    }
}
