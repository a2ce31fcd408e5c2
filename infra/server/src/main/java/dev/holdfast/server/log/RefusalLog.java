package dev.holdfast.server.log;

import dev.holdfast.api.http.Problem;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.EventMetadata;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.RequestEvent.RequestRefused;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Text;
import dev.holdfast.commands.value.TypeName;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.server.recovery.Lineage;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Puts refused requests on record. No aggregate decided anything, so the event is appended directly. */
@Singleton
public final class RefusalLog {
    private static final int MAX_PATH_LENGTH = 200;
    private static final int MAX_DETAIL_LENGTH = 2000;
    private static final Pattern NAMED = Pattern.compile("/v1/(volumes|nodes)/([^/]+).*");

    private final Lineage lineage;
    private final Sql sql;
    private final Sequencer sequencer;
    private final Ids ids;
    private final RefusalBudget budget = new RefusalBudget(System::nanoTime);

    RefusalLog(Lineage lineage, Sql sql, Sequencer sequencer, Ids ids) {
        this.lineage = lineage;
        this.sql = sql;
        this.sequencer = sequencer;
        this.ids = ids;
    }

    public void add(Actor caller, String method, String path, @Nullable String note, Problem problem) {
        if (lineage.cluster().isEmpty()) {
            return; // A recovery has yet to fill the log, and needs it empty.
        }
        String shortPath = shorten(path, MAX_PATH_LENGTH);
        budget.admit(caller, Arrays.asList(method, shortPath, problem.code(), note))
                .ifPresent(unrecorded -> append(
                        caller,
                        new RequestRefused(
                                method,
                                shortPath,
                                nameIn(path, "volumes", VolumeName::new),
                                nameIn(path, "nodes", NodeName::new),
                                problem.code(),
                                shorten(problem.detail(), MAX_DETAIL_LENGTH),
                                note,
                                unrecorded)));
    }

    private void append(Actor caller, RequestRefused refused) {
        EventId id = EventId.next(ids);
        Text subject = refused.volume() != null ? refused.volume() : refused.node();
        Recorded recorded = new Recorded(id, subject == null ? null : subject.value(), Origin.of(caller), refused);
        TypeName type = TypeNames.named(RequestRefused.class);
        sql.update(
                "insert into events (id, aggregate_type, aggregate_id, sequence, time, type, revision, payload, metadata)"
                        + " values (?, ?, ?, 0, ?, ?, ?, ?, ?)",
                id,
                TypeNames.spell(AggregateType.REQUEST),
                "request:" + id,
                Instant.now().truncatedTo(ChronoUnit.MILLIS).atOffset(ZoneOffset.UTC),
                type.value(),
                Integer.toString(type.revision()),
                Json.write(refused),
                Json.write(EventMetadata.of(recorded)));
        sequencer.wake();
    }

    /** Null if the path names no such thing, or not by a valid name. */
    private static <T> @Nullable T nameIn(String path, String collection, Function<String, T> name) {
        Matcher named = NAMED.matcher(path);
        try {
            return named.matches() && named.group(1).equals(collection) ? name.apply(named.group(2)) : null;
        } catch (RefusedException e) {
            return null;
        }
    }

    private static String shorten(String text, int length) {
        return (text.length() > length ? text.substring(0, length) + "..." : text).replaceAll("[\\p{Cc}\\p{Cs}]", "?");
    }
}
