package dev.holdfast.cli.backup;

import dev.holdfast.api.client.Answers;
import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.api.http.ControlPlaneBackupInfo;
import dev.holdfast.api.http.TargetInfo;
import dev.holdfast.cli.text.Durations;
import dev.holdfast.cli.text.Table;
import dev.holdfast.cli.text.Table.Column;
import dev.holdfast.cli.volume.VolumeText;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Backups and their targets, for people. */
final class BackupText {
    private BackupText() {}

    static Table table(List<BackupInfo> backups) {
        return Table.of(
                backups,
                new Column<>("VOLUME", BackupInfo::volume),
                new Column<>("BACKUP", BackupInfo::name),
                new Column<>("ID", BackupInfo::id),
                new Column<>("TARGET", BackupInfo::target),
                new Column<>("STATE", each -> Answers.word(each.state())),
                new Column<>("SIZE", BackupInfo::sizeBytes),
                new Column<>("UPLOADED", BackupInfo::uploadedBytes),
                new Column<>("SCHEDULE", BackupInfo::schedule),
                new Column<>("AGE", each -> each.takenAt() == null ? null : Durations.since(each.takenAt())));
    }

    static List<String> describe(BackupInfo backup) {
        return new Table()
                .field("Name", backup.name())
                .field("ID", backup.id())
                .field("Volume", backup.volume() + " (" + backup.volumeId() + ")")
                .field("Target", backup.target())
                .field("State", Answers.word(backup.state()))
                .field("Size", backup.sizeBytes())
                .field("Uploaded", backup.uploadedBytes())
                .field("Labels", VolumeText.labels(backup.labels()))
                .field("Schedule", backup.schedule())
                .field("Taken", seconds(backup.takenAt()))
                .lines();
    }

    static String name(BackupInfo backup) {
        return backup.volume() + "@" + backup.name();
    }

    /** What tells it from another of the same name. */
    static String candidate(BackupInfo backup) {
        return backup.id() + " (volume " + backup.volumeId() + ", target " + backup.target() + ", " + taken(backup)
                + ")";
    }

    static String taken(BackupInfo backup) {
        return backup.takenAt() == null ? "being taken" : "taken " + seconds(backup.takenAt());
    }

    static Table targets(List<TargetInfo> targets) {
        return Table.of(
                targets,
                new Column<>("NAME", TargetInfo::name),
                new Column<>("URL", TargetInfo::url),
                new Column<>("ENDPOINT", TargetInfo::endpoint),
                new Column<>("AGE", each -> Durations.since(each.addedAt())),
                new Column<>("TROUBLE", TargetInfo::trouble));
    }

    static List<String> describe(TargetInfo target) {
        return new Table()
                .field("Name", target.name())
                .field("URL", target.url())
                .field("Endpoint", target.endpoint())
                .field("Region", target.region())
                .field("Added", seconds(target.addedAt()))
                .field("Trouble", target.trouble())
                .field("Control plane", describe(target.controlPlane()))
                .lines();
    }

    private static String describe(ControlPlaneBackupInfo backup) {
        String last = backup.backedUpAt() == null
                ? "not backed up yet"
                : "backed up " + Durations.since(backup.backedUpAt()) + " ago, with " + backup.position() + " events";
        return backup.trouble() == null ? last : last + ". The last attempt failed: " + backup.trouble();
    }

    private static @Nullable Instant seconds(@Nullable Instant time) {
        return time == null ? null : time.truncatedTo(ChronoUnit.SECONDS);
    }
}
