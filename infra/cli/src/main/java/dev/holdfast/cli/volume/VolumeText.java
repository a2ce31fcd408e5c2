package dev.holdfast.cli.volume;

import static java.util.stream.Collectors.joining;

import dev.holdfast.api.client.Answers;
import dev.holdfast.api.http.SnapshotInfo;
import dev.holdfast.cli.schedule.ScheduleText;
import dev.holdfast.cli.text.Durations;
import dev.holdfast.cli.text.ProgressText;
import dev.holdfast.cli.text.Table;
import dev.holdfast.commands.backup.StandbyInfo;
import dev.holdfast.commands.scrub.ScrubResult;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.summary.IoRates;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeCondition;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeState;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Volumes, for people. */
public final class VolumeText {
    private static final Object[] COLUMNS = {
        "NAME", "SIZE", "STATE", "HEALTH", "REPLICAS", "NODE", "AGE", "LABELS", "BEHIND"
    };

    private VolumeText() {}

    /** The last column is there only for standbys. */
    static Table table(List<VolumeInfo> volumes) {
        int columns = volumes.stream().anyMatch(each -> each.standby() != null) ? COLUMNS.length : COLUMNS.length - 1;
        Table table = new Table().row(Arrays.copyOf(COLUMNS, columns));
        for (VolumeInfo volume : volumes) {
            VolumeInfo.AttachmentInfo attachment = volume.attachment();
            StandbyInfo standby = volume.standby();
            @Nullable
            Object[] cells = {
                volume.name(),
                volume.sizeBytes(),
                state(volume),
                Answers.word(volume.health()),
                copies(volume),
                attachment == null ? null : attachment.node(),
                Durations.since(volume.createdAt()),
                labels(volume.labels()),
                standby == null || standby.takenAt() == null ? null : Durations.since(standby.takenAt())
            };
            table.row(Arrays.copyOf(cells, columns));
        }
        return table;
    }

    static List<String> describe(VolumeInfo volume, List<SnapshotInfo> snapshots) {
        List<String> lines = new ArrayList<>(describe(volume));
        if (!snapshots.isEmpty()) {
            lines.add("");
            lines.addAll(SnapshotText.table(snapshots).lines());
        }
        return lines;
    }

    static List<String> describe(VolumeInfo volume) {
        VolumeInfo.AttachmentInfo attachment = volume.attachment();
        IoRates io = volume.io();
        ScrubResult scrub = volume.lastScrub();
        StandbyInfo standby = volume.standby();
        Table replicas = new Table().row("REPLICA", "NODE", "STATE", "PROGRESS");
        volume.replicas()
                .forEach(each -> replicas.row(each.id(), each.node(), state(each), ProgressText.of(each.progress())));
        List<String> lines = new ArrayList<>(new Table()
                .field("Name", volume.name())
                .field("ID", volume.id())
                .field("Kind", Answers.word(volume.kind()))
                .field("Size", volume.sizeBytes())
                .field(
                        "Requested size",
                        volume.requestedSizeBytes().exceeds(volume.sizeBytes()) ? volume.requestedSizeBytes() : null)
                .field(
                        "Size at its URI",
                        smallerForClient(volume)
                                .map(size -> size + ", until the next attach")
                                .orElse(null))
                .field("Used", volume.usedBytes() == null ? null : volume.usedBytes() + " on each replica")
                .field("Source", source(volume.from()))
                .field("State", state(volume))
                .field(
                        "Follows",
                        standby == null
                                ? null
                                : standby.volume() + " (" + standby.volumeId() + ") on target " + standby.target())
                .field("Behind", standby == null ? null : behind(standby))
                .field("Trouble", standby == null ? null : standby.trouble())
                .field("Health", Answers.word(volume.health()))
                .field(
                        "Replicas",
                        inSync(volume) + " in sync"
                                + (volume.health() == Health.FAULTED ? ", but none can be used" : ""))
                .field("Node tags", volume.nodeTags().stream().map(Tag::value).collect(joining(",")))
                .field("Waiting on", volume.waitingOn())
                .field("Epoch", volume.epoch())
                .field("Attachment", attachment == null ? null : attachment.id() + " on " + attachment.node())
                .field("URI", uri(volume).orElse(null))
                .field("Limits", volume.limits().describe())
                .field("Reads", io == null ? null : IoText.reads(io))
                .field("Writes", io == null ? null : IoText.writes(io))
                .field(
                        "Schedules",
                        volume.schedules().stream().map(ScheduleText::phrase).collect(joining(", ")))
                .field(
                        "Last scrub",
                        scrub == null
                                ? null
                                : scrub.finishedAt().truncatedTo(ChronoUnit.SECONDS) + ": " + scrub.describe())
                .field("Labels", labels(volume.labels()))
                .field("Created", volume.createdAt().truncatedTo(ChronoUnit.SECONDS))
                .above(replicas));
        if (!volume.conditions().isEmpty()) {
            Table conditions = new Table().row("CONDITION", "AGE", "DETAIL");
            volume.conditions()
                    .forEach(each ->
                            conditions.row(Answers.word(each.code()), Durations.since(each.since()), each.detail()));
            lines.add("");
            lines.addAll(conditions.lines());
        }
        return lines;
    }

    /** The volume on one line, naming only the replicas that are not simply in sync. */
    static String status(VolumeInfo volume) {
        VolumeInfo.AttachmentInfo attachment = volume.attachment();
        StringJoiner line = new StringJoiner("; ");
        line.add(state(volume) + (attachment == null ? "" : " on " + attachment.node()) + ", "
                + Answers.word(volume.health()) + ", " + inSync(volume) + " in sync");
        for (VolumeInfo.ReplicaInfo replica : volume.replicas()) {
            if (replica.state() != ReplicaState.IN_SYNC || replica.resyncing() || replica.unreachableSince() != null) {
                line.add((replica.node() + " " + state(replica) + " " + ProgressText.of(replica.progress())).strip());
            }
        }
        if (volume.conditions().stream()
                .anyMatch(each -> each.code() == VolumeCondition.Code.ATTACHED_NODE_UNREACHABLE)) {
            line.add("the attached node is unreachable");
        }
        if (volume.conditions().stream().anyMatch(each -> each.code() == VolumeCondition.Code.DATA_IN_DISPUTE)) {
            line.add("data is in dispute");
        }
        StandbyInfo standby = volume.standby();
        if (standby != null && standby.takenAt() != null) {
            line.add("as of " + standby.takenAt().truncatedTo(ChronoUnit.SECONDS));
        }
        if (volume.waitingOn() != null) {
            line.add("waiting: " + volume.waitingOn());
        }
        return line.toString();
    }

    static String scrubbed(VolumeInfo volume) {
        ScrubResult result = volume.lastScrub();
        return "Scrubbed volume " + volume.name() + (result == null ? "." : ": " + result.describe() + ".")
                + volume.conditions().stream()
                        .filter(each -> each.code() == VolumeCondition.Code.DATA_IN_DISPUTE)
                        .map(each -> " " + each.detail())
                        .collect(joining());
    }

    static String expanded(VolumeInfo volume) {
        return "Volume " + volume.name() + " has " + volume.sizeBytes() + "."
                + smallerForClient(volume)
                        .map(size ->
                                " Its NBD URI serves " + size + " until the volume is detached and attached again.")
                        .orElse("");
    }

    private static Optional<Size> smallerForClient(VolumeInfo volume) {
        return Optional.ofNullable(volume.attachment())
                .map(VolumeInfo.AttachmentInfo::sizeBytes)
                .filter(volume.sizeBytes()::exceeds);
    }

    private static @Nullable String source(@Nullable SourceRequest from) {
        if (from == null) {
            return null;
        } else if (from.backup() != null) {
            return "backup " + from.backup() + " on target " + from.target();
        }
        return from.volume() == null ? "an image" : VolumeSource.describe(from.volume(), from.snapshot());
    }

    public static Optional<String> uri(VolumeInfo volume) {
        return Optional.ofNullable(volume.attachment()).map(VolumeInfo.AttachmentInfo::uri);
    }

    private static String state(VolumeInfo volume) {
        return volume.standby() != null && volume.state() == VolumeState.DETACHED
                ? "standby"
                : Answers.word(volume.state());
    }

    private static String behind(StandbyInfo standby) {
        Instant taken = standby.takenAt();
        return taken == null
                ? "it holds no backup yet"
                : Durations.since(taken) + ", at backup " + standby.backup() + " of "
                        + taken.truncatedTo(ChronoUnit.SECONDS);
    }

    private static String state(VolumeInfo.ReplicaInfo replica) {
        return Answers.word(replica.state())
                + (replica.resyncing() ? ",resyncing" : "")
                + (replica.unreachableSince() == null ? "" : ",unreachable");
    }

    private static String copies(VolumeInfo volume) {
        return volume.kind() == VolumeKind.LOCAL ? "local" : inSync(volume);
    }

    private static String inSync(VolumeInfo volume) {
        return volume.replicas().stream()
                        .filter(each -> each.state() == ReplicaState.IN_SYNC && each.unreachableSince() == null)
                        .count()
                + "/" + volume.replicaCount();
    }

    public static String labels(Map<String, String> labels) {
        return new TreeMap<>(labels)
                .entrySet().stream()
                        .map(label -> label.getKey() + "=" + label.getValue())
                        .collect(joining(","));
    }
}
