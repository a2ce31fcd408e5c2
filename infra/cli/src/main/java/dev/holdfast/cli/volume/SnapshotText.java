package dev.holdfast.cli.volume;

import dev.holdfast.api.client.Answers;
import dev.holdfast.api.http.SnapshotInfo;
import dev.holdfast.cli.text.Durations;
import dev.holdfast.cli.text.Table;
import dev.holdfast.commands.snapshot.Schedule;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;

/** Snapshots and their schedules, for people. */
public final class SnapshotText {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss.SSS", Locale.ROOT).withZone(ZoneOffset.UTC);

    private SnapshotText() {}

    /** For a snapshot or a backup that was given no name. */
    public static String nameForNow() {
        return STAMP.format(Instant.now());
    }

    public static Table table(List<SnapshotInfo> snapshots) {
        Table table = new Table().row("VOLUME", "SNAPSHOT", "STATE", "SIZE", "USED", "SCHEDULE", "AGE");
        for (SnapshotInfo each : snapshots) {
            table.row(
                    each.volume(),
                    each.name(),
                    state(each),
                    each.sizeBytes(),
                    each.usedBytes(),
                    each.schedule(),
                    each.takenAt() == null ? null : Durations.since(each.takenAt()));
        }
        return table;
    }

    public static List<String> describe(SnapshotInfo snapshot) {
        return new Table()
                .field("Name", snapshot.name())
                .field("ID", snapshot.id())
                .field("Volume", snapshot.volume() + " (" + snapshot.volumeId() + ")")
                .field("State", state(snapshot))
                .field("Size", snapshot.sizeBytes())
                .field("Used", snapshot.usedBytes() == null ? null : snapshot.usedBytes() + " on each replica")
                .field("Schedule", snapshot.schedule())
                .field(
                        "Taken",
                        snapshot.takenAt() == null ? null : snapshot.takenAt().truncatedTo(ChronoUnit.SECONDS))
                .lines();
    }

    public static Table schedules(List<Schedule> schedules) {
        Table table = new Table().row("SCHEDULE", "EVERY", "KEEP", "NEXT");
        Instant now = Instant.now();
        schedules.forEach(each -> table.row(
                each.name(), every(each), each.keep(), each.periodOf(now).plusSeconds(each.everySeconds())));
        return table;
    }

    public static String phrase(Schedule schedule) {
        return schedule.name() + " (every " + every(schedule) + ", keeps " + schedule.keep() + ")";
    }

    private static String every(Schedule schedule) {
        return Durations.format(Duration.ofSeconds(schedule.everySeconds()));
    }

    private static String state(SnapshotInfo snapshot) {
        return Answers.word(snapshot.state()) + (snapshot.temporary() ? ",temporary" : "");
    }
}
