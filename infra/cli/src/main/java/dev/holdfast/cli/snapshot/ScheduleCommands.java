package dev.holdfast.cli.snapshot;

import dev.holdfast.api.http.ScheduleRequest;
import dev.holdfast.cli.client.ReadOptions;
import dev.holdfast.cli.operation.Change;
import dev.holdfast.cli.operation.ChangeFlags;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.volume.SnapshotText;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.VolumeName;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code holdfast snapshot schedule}. */
@Command(
        name = "schedule",
        aliases = "schedules",
        synopsisSubcommandLabel = "COMMAND",
        description = "Take snapshots regularly, and keep the newest.",
        footer = {
            "%nExamples:",
            "  holdfast snapshot schedule set data hourly --every 1h --keep 24",
            "  holdfast snapshot schedule list data"
        })
record ScheduleCommands(Context context) {

    @Command(
            name = "set",
            aliases = "create",
            description = "Make or change a schedule. Its periods count from midnight UTC.",
            footer = {"%nExample:", "  holdfast snapshot schedule set data daily --every 1d --keep 7"})
    void set(
            @Parameters(paramLabel = "VOLUME", description = "The volume.") VolumeName volume,
            @Parameters(
                            paramLabel = "SCHEDULE",
                            description = "The schedule, whose name begins those of its snapshots.")
                    ScheduleName name,
            @Option(names = "--every", required = true, paramLabel = "TIME", description = "Such as 15m, 1h or 7d.")
                    Duration every,
            @Option(
                            names = "--keep",
                            required = true,
                            paramLabel = "N",
                            description = "How many of its snapshots stay.")
                    int keep,
            @Mixin ChangeFlags flags) {
        Schedule schedule = new Schedule(name, every.toSeconds(), keep);
        ScheduleRequest request = new ScheduleRequest(schedule.everySeconds() + "s", keep);
        Change change = flags.begin(context);
        VolumeId id = change.connection().call(client -> client.volume(volume)).id();
        change.make(
                (client, options) -> client.snapshots().setSchedule(volume, name, request, options.pinnedTo(id)),
                () -> "Volume " + volume + " has schedule " + SnapshotText.phrase(schedule) + ".");
    }

    @Command(
            name = "list",
            aliases = "ls",
            description = "List a volume's schedules.",
            footer = {"%nExample:", "  holdfast snapshot schedule list data"})
    void list(
            @Parameters(paramLabel = "VOLUME", description = "The volume.") VolumeName volume,
            @Mixin ReadOptions options) {
        options.list(context, client -> client.volume(volume).schedules(), SnapshotText::schedules);
    }

    @Command(
            name = "delete",
            aliases = "rm",
            description = "End a schedule. Its snapshots stay.",
            footer = {"%nExample:", "  holdfast snapshot schedule delete data hourly"})
    void delete(
            @Parameters(paramLabel = "VOLUME", description = "The volume.") VolumeName volume,
            @Parameters(paramLabel = "SCHEDULE", description = "The schedule.") ScheduleName name,
            @Mixin ChangeFlags flags) {
        Change change = flags.begin(context);
        VolumeInfo found = change.connection().call(client -> client.volume(volume));
        if (found.schedules().stream().noneMatch(each -> each.name().equals(name))) {
            throw new Failure(
                    ExitCode.NOT_FOUND,
                    "Volume " + volume + " has no schedule " + name
                            + ". List them with: holdfast snapshot schedule list " + volume);
        }
        change.make(
                (client, options) -> client.snapshots().removeSchedule(volume, name, options.pinnedTo(found.id())),
                () -> "Ended schedule " + name + " of volume " + volume + ". Its snapshots stay.");
    }
}
