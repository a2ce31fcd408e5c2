package dev.holdfast.kubernetes.watch;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.kubernetes.csi.Driver;
import dev.holdfast.kubernetes.csi.VolumeHandle;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Follows the event log, and repeats on each claim what has happened to its volume: at least once, and never as a duplicate. */
record ClaimEvents(KubernetesClient kubernetes, HoldfastClient holdfast, EventRecorder recorder) {
    private static final String POSITION = "position";
    private static final Pattern MARK = Pattern.compile("([1-9]\\d{0,17}) (\\S+)");
    /** Kubernetes would have dropped anything older. */
    private static final Duration NEWS = Duration.ofHours(1);

    /** Returns whether the log has grown. */
    boolean catchUp(WatchState state) {
        boolean grown = false;
        for (List<EventInfo> events = next(state); !events.isEmpty(); events = next(state)) {
            tell(events);
            EventInfo last = events.get(events.size() - 1);
            state.set(POSITION, last.position() + " " + last.id());
            grown = true;
        }
        return grown;
    }

    /** Reads the last event again. If it is not there, this is another log, or a restored one, and is read from its start. */
    private List<EventInfo> next(WatchState state) {
        Matcher mark = MARK.matcher(state.get(POSITION).orElse(""));
        if (mark.matches()) {
            List<EventInfo> events =
                    holdfast.events(null, Long.parseLong(mark.group(1)) - 1).items();
            if (!events.isEmpty() && events.get(0).id().value().equals(mark.group(2))) {
                return events.subList(1, events.size());
            }
        }
        return holdfast.events(null, 0).items();
    }

    private void tell(List<EventInfo> events) {
        Instant oldest = Instant.now().minus(NEWS);
        Map<EventInfo, EventContent> news = new LinkedHashMap<>();
        events.stream()
                .filter(event -> event.time().isAfter(oldest))
                .forEach(event ->
                        ClaimEventText.of(event.type(), event.data()).ifPresent(content -> news.put(event, content)));
        Map<String, ObjectReference> claims = news.isEmpty() ? Map.of() : claimsByVolumeId();
        news.forEach((event, content) -> {
            ObjectReference claim = claims.get(event.aggregateId());
            if (claim != null) {
                // Timestamps have whole seconds, so the name keeps the order.
                recorder.write(
                        "holdfast.%012d.%s".formatted(event.position(), event.id()), claim, content, event.time());
            }
        });
    }

    private Map<String, ObjectReference> claimsByVolumeId() {
        Map<String, ObjectReference> claims = new HashMap<>();
        for (PersistentVolume volume : kubernetes.persistentVolumes().list().getItems()) {
            var csi = volume.getSpec().getCsi();
            ObjectReference claim = volume.getSpec().getClaimRef();
            if (csi != null && claim != null && csi.getDriver().equals(Driver.NAME)) {
                VolumeHandle.parse(csi.getVolumeHandle())
                        .ifPresent(handle -> claims.put(handle.id().value(), claim));
            }
        }
        return claims;
    }
}
