package dev.holdfast.cli.events;

import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.Page;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.text.Output;
import dev.holdfast.commands.value.VolumeName;
import java.time.Duration;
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
            "  holdfast events --after 120 --follow -o json"
        })
public final class EventsCommand implements Runnable {
    private static final Duration FOLLOW_INTERVAL = Duration.ofMillis(250);

    private final Context context;

    @Option(
            names = "--volume",
            paramLabel = "NAME",
            description = "Only events of the volumes that have had this name.")
    @Nullable
    VolumeName volume;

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
    ClientOptions options = new ClientOptions();

    public EventsCommand(Context context) {
        this.context = context;
    }

    @Override
    public void run() {
        if (after < 0) {
            throw Failure.badInput("--after cannot be " + after + ". Positions count from 1, so 0 gives every event.");
        }
        Connection connection = options.connect(context);
        Page<EventInfo> page = nextPage(connection);
        if (!options.output().isJson()) {
            context.terminal().print(EventText.HEADER);
        }
        while (true) {
            page.items().forEach(this::print);
            if (page.next() != null) {
                after = Long.parseLong(page.next());
            } else if (follow) {
                context.stop().pause(FOLLOW_INTERVAL);
            } else {
                return;
            }
            page = nextPage(connection);
        }
    }

    private Page<EventInfo> nextPage(Connection connection) {
        return connection.call(client -> client.events(volume, after));
    }

    private void print(EventInfo event) {
        after = event.position();
        if (!(hideInternal && EventText.name(event).startsWith("internal."))) {
            context.terminal().print(options.output().isJson() ? Output.jsonLine(event) : EventText.line(event));
        }
    }
}
