package chaos;

import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.value.VolumeName;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** The cluster's events, as values of the vocabulary. */
record History(List<EventInfo> events) {
    record Entry<T>(Instant time, T event) {}

    History about(VolumeName volume) {
        return new History(events.stream()
                .filter(info -> volume.value().equals(info.subject()))
                .toList());
    }

    <T extends Event> Stream<Entry<T>> of(Class<T> type) {
        String prefix = "dev.holdfast." + TypeNames.named(type).value() + ".v";
        return events.stream()
                .filter(info -> info.type().startsWith(prefix))
                .map(info -> new Entry<>(info.time(), Json.MAPPER.convertValue(info.data(), type)));
    }
}
