package chaos;

import dev.holdfast.commands.event.RebuildEvent;
import dev.holdfast.commands.event.ReplicaEvent;
import dev.holdfast.commands.event.VolumeEvent;
import dev.holdfast.commands.operation.Reason;
import dev.holdfast.commands.value.TypeNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A run's figures. */
final class Report {
    private static final int EXAMPLES = 5;

    private final List<String> lines = new ArrayList<>();

    void figure(String title, Object value) {
        lines.add("%-44s %8s".formatted(title, value));
    }

    /** The total, and under it each kind's share. */
    void tally(String title, Stream<String> kinds) {
        Map<String, Long> counts =
                kinds.collect(Collectors.groupingBy(kind -> kind, TreeMap::new, Collectors.counting()));
        figure(title, counts.values().stream().mapToLong(count -> count).sum());
        counts.forEach((kind, count) -> figure("  " + kind, count));
    }

    void add(History history) {
        figure("events", history.events().size());
        figure("replicas failed", history.of(ReplicaEvent.ReplicaFailed.class).count());
        figure("volumes faulted", history.of(VolumeEvent.VolumeFaulted.class).count());
        figure(
                "volumes moved",
                history.of(VolumeEvent.AttachRequested.class)
                        .filter(entry -> entry.event().replaces() != null)
                        .count());
        figure(
                "resyncs completed",
                history.of(ReplicaEvent.ReplicaResynced.class).count());
        figure(
                "rebuilds completed",
                history.of(RebuildEvent.RebuildCompleted.class).count());
        tally(
                "rebuilds compensated",
                history.of(RebuildEvent.RebuildCompensated.class)
                        .map(entry -> cause(entry.event().reason(), history)));
    }

    void add(List<Visit> visits) {
        figure("attachments used", visits.size());
        figure("writes acknowledged", visits.stream().mapToLong(Visit::writes).sum());
        figure(
                "longest pause of a writer, s",
                visits.stream()
                        .mapToLong(visit -> visit.longestPause().toSeconds())
                        .max()
                        .orElse(0));
    }

    void add(Findings findings) {
        for (Findings.Check check : Findings.Check.values()) {
            List<String> found = findings.of(check);
            figure(check.title, found.size());
            found.stream().limit(EXAMPLES).forEach(detail -> lines.add("  " + detail));
        }
    }

    List<String> lines() {
        return List.copyOf(lines);
    }

    private static String cause(Reason reason, History history) {
        return reason.code() != Reason.Code.OVERTAKEN
                ? TypeNames.spell(reason.code())
                : history.events().stream()
                        .filter(event -> event.id().equals(reason.eventId()))
                        .map(event -> "by " + event.type().replaceAll("^dev\\.holdfast\\.(internal\\.)?|\\.v\\d+$", ""))
                        .findFirst()
                        .orElse("overtaken");
    }
}
