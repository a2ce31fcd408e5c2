package dev.holdfast.cli.volume;

import dev.holdfast.api.client.Answers;
import dev.holdfast.api.http.SnapshotInfo;
import dev.holdfast.cli.text.Durations;
import dev.holdfast.cli.text.Table;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;

/** Snapshots, for people. */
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

    private static String state(SnapshotInfo snapshot) {
        return Answers.word(snapshot.state()) + (snapshot.temporary() ? ",temporary" : "");
    }
}
