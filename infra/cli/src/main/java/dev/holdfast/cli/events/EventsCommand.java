package dev.holdfast.cli.events;

import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.Page;
import dev.holdfast.cli.audit.ExportTrail;
import dev.holdfast.cli.audit.HistoryOptions;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.projections.audit.Search;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code holdfast events}. It prints page by page, so a history of any length needs little memory. */
@Command(
        name = "events",
        aliases = {"event", "history"},
        description = "Print the history, oldest first. These are the events that Kafka carries.",
        footer = {
            "%nWith -o json, each line is one event.",
            "%nExamples:",
            "  holdfast events --volume data --no-internal",
            "  holdfast events --type volume.deleted,request.refused --since yesterday",
            "  holdfast events --after 120 --follow -o json"
        })
public final class EventsCommand implements Runnable {
    private static final Duration FOLLOW_INTERVAL = Duration.ofMillis(250);

    private static final int PAGE = 500;

    private final Context context;

    @Option(
            names = "--volume",
            paramLabel = "NAME",
            description = "Only events of the volumes that have had this name.")
    @Nullable
    String volume;

    @Option(
            names = "--node",
            paramLabel = "NAME",
            description = "Only events of this node, or that name it, or that its agent reported.")
    @Nullable
    String node;

    @Option(names = "--operation", paramLabel = "ID", description = "Only this operation's events.")
    @Nullable
    String operation;

    @Option(
            names = "--actor",
            paramLabel = "ACTOR",
            description = "Only those whose command this actor sent, such as admin or node:node-1.")
    @Nullable
    String actor;

    @Option(
            names = "--initiated-by",
            paramLabel = "ACTOR",
            description = "Only those of operations that this actor started.")
    @Nullable
    String initiatedBy;

    @Option(
            names = "--type",
            paramLabel = "TYPE",
            description = "Only these types, such as volume.deleted, or families, such as rebuild.")
    List<String> types = new ArrayList<>();

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "Only from this time on, such as 2026-03-04 or '2h ago'.")
    @Nullable
    String since;

    @Option(
            names = "--until",
            paramLabel = "TIME",
            description = "Only up to this time, or the end of this day or month.")
    @Nullable
    String until;

    @Option(names = "--after", paramLabel = "POSITION", description = "Only events after this position.")
    long after;

    @Option(
            names = {"-f", "--follow", "-w", "--watch"},
            description = "Keep printing events as they happen.")
    boolean follow;

    @Option(
            names = {"--no-internal", "--hide-internal"},
            description = "Leave out the internal.* events, which are saga plumbing.")
    boolean hideInternal;

    @Mixin
    HistoryOptions source = new HistoryOptions();

    public EventsCommand(Context context) {
        this.context = context;
    }

    @Override
    public void run() {
        if (after < 0) {
            throw Failure.badInput("--after cannot be " + after + ". Positions count from 1, so 0 gives every event.");
        }
        Search search = Search.parse(
                volume,
                node,
                operation,
                actor,
                initiatedBy,
                types.isEmpty() ? null : String.join(",", types),
                since,
                until,
                Instant.now(),
                ZoneId.systemDefault());
        source.file().ifPresentOrElse(file -> readExport(file, search), () -> readServer(search));
    }

    private void readExport(Path file, Search search) {
        if (follow) {
            throw Failure.badInput("An export does not grow, so it cannot be followed.");
        }
        ExportTrail trail = new ExportTrail(file);
        long last = trail.last().position();
        printHeader();
        trail.search(search, after, last, (entry, logged) -> print(EventInfo.of(entry)));
    }

    private void readServer(Search search) {
        Connection connection = source.client().connect(context);
        Page<EventInfo> page = nextPage(connection, search);
        printHeader();
        while (true) {
            page.items().forEach(this::print);
            if (page.next() != null) {
                after = Long.parseLong(page.next());
            } else if (follow) {
                context.stop().pause(FOLLOW_INTERVAL);
            } else {
                return;
            }
            page = nextPage(connection, search);
        }
    }

    /** Types go as they were typed, since the server may know more of a family than this program does. */
    private Page<EventInfo> nextPage(Connection connection, Search search) {
        Map<String, @Nullable Object> query = new LinkedHashMap<>();
        query.put("volume", search.volume());
        query.put("node", search.node());
        query.put("operation", search.operation());
        query.put("actor", search.actor());
        query.put("initiatedBy", search.initiatedBy());
        query.put("type", types.isEmpty() ? null : String.join(",", types));
        query.put("since", search.since());
        query.put("until", search.until());
        query.put("limit", PAGE);
        query.put("after", after);
        return connection.call(client -> client.audit().events(query));
    }

    private void printHeader() {
        if (source.client().output().hasHeaders()) {
            context.terminal().print(EventText.HEADER);
        }
    }

    private void print(EventInfo event) {
        after = event.position();
        if (!(hideInternal && EventText.name(event).startsWith("internal."))) {
            source.client().output().stream(context.terminal(), event, () -> List.of(EventText.line(event)));
        }
    }
}
