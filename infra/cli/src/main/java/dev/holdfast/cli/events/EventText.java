package dev.holdfast.cli.events;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.commands.value.Actor;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An event on one line. It knows no event types, so it also shows those of a later release. */
public final class EventText {
    private static final String COLUMNS = "%-6s  %-24s  %-24s  %-12s  %-11s  %-32s  %s";
    private static final Pattern TYPE = Pattern.compile("dev\\.holdfast\\.(.+)\\.v\\d+");
    private static final Pattern ONE_WORD = Pattern.compile("[^\\s\"]+");
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    static final String HEADER = COLUMNS.formatted("POS", "TIME", "ID", "SUBJECT", "ASKED-BY", "TYPE", "DATA");

    private EventText() {}

    /** {@code dev.holdfast.rebuild.compensated.v1} is {@code rebuild.compensated}. */
    public static String name(EventInfo event) {
        Matcher type = TYPE.matcher(event.type());
        return type.matches() ? type.group(1) : event.type();
    }

    static String line(EventInfo event) {
        return COLUMNS.formatted(
                        event.position(),
                        TIME.format(event.time()),
                        event.id(),
                        requireNonNullElse(event.subject(), "-"),
                        askedBy(event),
                        name(event),
                        fields(event.data()))
                .stripTrailing();
    }

    /** An operation is carried on by Holdfast and by agents, but for whoever started it. Another caller may cancel or overtake it. */
    private static Actor askedBy(EventInfo event) {
        return event.actor().isPerson() ? event.actor() : event.initiatedBy();
    }

    private static String fields(JsonNode object) {
        return object.properties().stream()
                .filter(field -> !field.getValue().isNull())
                .map(field -> field.getKey() + "=" + value(field.getValue()))
                .collect(joining(" "));
    }

    private static String value(JsonNode value) {
        if (value.isArray()) {
            return value.valueStream().map(EventText::value).collect(joining(" ", "[", "]"));
        } else if (value.size() == 2 && value.has("id") && value.has("name")) {
            // A reference to a node reads better as its name. The JSON output has the ID.
            return value(value.path("name"));
        } else if (value.isObject()) {
            return "{" + fields(value) + "}";
        }
        return ONE_WORD.matcher(value.asText()).matches() ? value.asText() : value.toString();
    }
}
