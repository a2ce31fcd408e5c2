package dev.holdfast.cli.schedule;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.http.ScheduleInfo;
import dev.holdfast.api.http.ScheduleRequest;
import dev.holdfast.cli.client.ReadOptions;
import dev.holdfast.cli.operation.Change;
import dev.holdfast.cli.operation.ChangeFlags;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Selector;
import dev.holdfast.commands.value.VolumeName;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code holdfast schedule}. */
@Command(
        name = "schedule",
        aliases = "schedules",
        synopsisSubcommandLabel = "COMMAND",
        description = "Take snapshots or backups regularly.",
        footer = {
            "%nExamples:",
            "  holdfast schedule set hourly --volume data --every 1h --keep 24",
            "  holdfast schedule set nightly -l tier=gold --cron @daily --target s3 --keep-daily 7",
            "  holdfast schedule list"
        })
public record ScheduleCommands(Context context) {
    private static final String VOLUME = "A schedule of this volume, instead of the cluster.";

    @Command(
            name = "set",
            aliases = "create",
            description = "Make or replace a schedule, for one volume or for all with certain labels.",
            footer = {
                "%nExample:",
                "  holdfast schedule set nightly -l tier=gold --cron '30 2 * * *' --keep-daily 7 --keep-weekly 4"
            })
    public void set(
            @Parameters(
                            paramLabel = "SCHEDULE",
                            description = "The schedule, whose name begins those of its snapshots or backups.")
                    ScheduleName name,
            @Option(names = "--volume", paramLabel = "VOLUME", description = "For this volume.") @Nullable
                    VolumeName volume,
            @Option(
                            names = {"-l", "--selector"},
                            paramLabel = "SELECTOR",
                            description = "For every volume whose labels match, now or later, such as tier=gold.")
                    @Nullable
                    List<Selector> selectors,
            @Mixin ScheduleFlags what,
            @Mixin ChangeFlags flags) {
        if ((volume == null) == (selectors == null)) {
            throw new Failure(ExitCode.BAD_INPUT, "Give either --volume or --selector.");
        }
        Schedule schedule = what.schedule(name, selectors == null ? null : Selector.allOf(selectors));
        Change change = flags.begin(context);
        UnaryOperator<ChangeOptions> pin = pinTo(change, volume);
        change.make(
                (client, options) ->
                        client.schedules().set(volume, name, ScheduleRequest.of(schedule), pin.apply(options)),
                () -> volume != null
                        ? "Volume " + volume + " has schedule " + ScheduleText.phrase(schedule) + "."
                        : "The cluster has schedule " + ScheduleText.phrase(schedule) + ". Volumes that match now: "
                                + change.connection()
                                        .call(client -> client.schedules().get(null, name))
                                        .volumeCount() + ".");
    }

    @Command(
            name = "list",
            aliases = "ls",
            description = "List the cluster's schedules, or all that a volume follows.",
            footer = {"%nExample:", "  holdfast schedule list --volume data"})
    public void list(
            @Option(names = "--volume", paramLabel = "VOLUME", description = "Those that this volume follows.")
                    @Nullable
                    VolumeName volume,
            @Mixin ReadOptions options) {
        options.list(context, client -> client.schedules().list(volume), ScheduleText::table);
    }

    @Command(
            name = "get",
            aliases = "describe",
            description = "Show a schedule, and when it runs next.",
            footer = {"%nExample:", "  holdfast schedule get nightly"})
    void get(
            @Parameters(paramLabel = "SCHEDULE", description = "The schedule.") ScheduleName name,
            @Option(names = "--volume", paramLabel = "VOLUME", description = VOLUME) @Nullable VolumeName volume,
            @Mixin ReadOptions options) {
        options.get(context, client -> client.schedules().get(volume, name), ScheduleText::describe);
    }

    @Command(
            name = "delete",
            aliases = "rm",
            description = "End a schedule. Its snapshots and backups stay.",
            footer = {"%nExample:", "  holdfast schedule delete nightly"})
    public void delete(
            @Parameters(paramLabel = "SCHEDULE", description = "The schedule.") ScheduleName name,
            @Option(names = "--volume", paramLabel = "VOLUME", description = VOLUME) @Nullable VolumeName volume,
            @Mixin ChangeFlags flags) {
        Change change = flags.begin(context);
        UnaryOperator<ChangeOptions> pin = pinTo(change, volume);
        ScheduleInfo found =
                change.connection().call(client -> client.schedules().get(volume, name));
        change.make(
                (client, options) -> client.schedules().remove(volume, name, pin.apply(options)),
                () -> "Ended schedule " + name + " of " + (volume == null ? "the cluster" : "volume " + volume)
                        + ". Its " + (found.target() == null ? "snapshots" : "backups") + " stay.");
    }

    private static UnaryOperator<ChangeOptions> pinTo(Change change, @Nullable VolumeName volume) {
        if (volume == null) {
            return UnaryOperator.identity();
        }
        VolumeId id = change.connection().call(client -> client.volume(volume)).id();
        return options -> options.pinnedTo(id);
    }
}
