package dev.holdfast.cli.snapshot;

import dev.holdfast.cli.client.ReadOptions;
import dev.holdfast.cli.operation.ChangeFlags;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.schedule.ScheduleCommands;
import dev.holdfast.cli.schedule.ScheduleFlags;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.VolumeName;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code holdfast snapshot schedule}, which is {@code holdfast schedule} with the volume first. */
@Command(
        name = "schedule",
        aliases = "schedules",
        synopsisSubcommandLabel = "COMMAND",
        description = "Take snapshots of one volume regularly. See also holdfast schedule.",
        footer = {
            "%nExamples:",
            "  holdfast snapshot schedule set data hourly --every 1h --keep 24",
            "  holdfast snapshot schedule list data"
        })
record VolumeScheduleCommands(Context context) {
    @Command(
            name = "set",
            aliases = "create",
            description = "Make or replace a volume's schedule.",
            footer = {"%nExample:", "  holdfast snapshot schedule set data daily --every 1d --keep 7"})
    void set(
            @Parameters(paramLabel = "VOLUME", description = "The volume.") VolumeName volume,
            @Parameters(
                            paramLabel = "SCHEDULE",
                            description = "The schedule, whose name begins those of its snapshots.")
                    ScheduleName name,
            @Mixin ScheduleFlags what,
            @Mixin ChangeFlags flags) {
        new ScheduleCommands(context).set(name, volume, null, what, flags);
    }

    @Command(
            name = "list",
            aliases = "ls",
            description = "List a volume's schedules.",
            footer = {"%nExample:", "  holdfast snapshot schedule list data"})
    void list(
            @Parameters(paramLabel = "VOLUME", description = "The volume.") VolumeName volume,
            @Mixin ReadOptions options) {
        new ScheduleCommands(context).list(volume, options);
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
        new ScheduleCommands(context).delete(name, volume, flags);
    }
}
