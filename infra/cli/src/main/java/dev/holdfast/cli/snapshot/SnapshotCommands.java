package dev.holdfast.cli.snapshot;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.http.SnapshotInfo;
import dev.holdfast.cli.client.ReadOptions;
import dev.holdfast.cli.operation.Change;
import dev.holdfast.cli.operation.ChangeFlags;
import dev.holdfast.cli.program.CommandGroup;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.volume.NewVolumeOptions;
import dev.holdfast.cli.volume.SnapshotText;
import dev.holdfast.cli.volume.VolumeReference;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code holdfast snapshot}. Each change is pinned to the IDs that its names had when they were looked up. */
@Command(
        name = "snapshot",
        aliases = {"snapshots", "snap"},
        synopsisSubcommandLabel = "COMMAND",
        description = "Take, restore and delete snapshots of volumes, by hand or on a schedule.",
        footer = {
            "%nExamples:",
            "  holdfast snapshot create data monday",
            "  holdfast snapshot list data",
            "  holdfast snapshot restore data@monday data-again",
            "  holdfast snapshot schedule set data hourly --every 1h --keep 24"
        })
public record SnapshotCommands(Context context) implements CommandGroup {
    @Override
    public List<Object> subgroups() {
        return List.of(new VolumeScheduleCommands(context));
    }

    @Command(
            name = "create",
            aliases = "take",
            description = "Take a snapshot, attached or not. A name that is taken is refused.",
            footer = {"%nExample:", "  holdfast snapshot create data before-upgrade"})
    void create(
            @Parameters(paramLabel = "VOLUME", description = "The volume, or VOLUME@SNAPSHOT.") VolumeReference volume,
            @Parameters(paramLabel = "SNAPSHOT", arity = "0..1", description = "Its name. Default: the time, in UTC.")
                    @Nullable
                    SnapshotName snapshot,
            @Mixin ChangeFlags flags) {
        SnapshotName name =
                requireNonNullElse(volume.at(snapshot).snapshot(), new SnapshotName(SnapshotText.nameForNow()));
        Change change = flags.begin(context);
        VolumeInfo found = change.connection().call(client -> client.volume(volume.volume()));
        change.make(
                (client, options) -> client.snapshots()
                        .take(found.name(), name, options.pinnedTo(found.id()).underNewName()),
                () -> "Volume " + found.name() + " has snapshot " + name + ".");
    }

    @Command(
            name = "list",
            aliases = "ls",
            description = "List snapshots, oldest first. USED is what one takes on each replica.",
            footer = {"%nExample:", "  holdfast snapshot list data"})
    void list(
            @Parameters(paramLabel = "VOLUME", arity = "0..1", description = "The volume. Default: all.") @Nullable
                    VolumeName volume,
            @Mixin ReadOptions options) {
        options.list(
                context,
                client -> volume == null
                        ? ofAllVolumes(client)
                        : client.snapshots().list(volume),
                SnapshotText::table);
    }

    @Command(
            name = "get",
            aliases = {"show", "describe"},
            description = "Show a snapshot.",
            footer = {"%nExample:", "  holdfast snapshot get data monday -o json"})
    void get(
            @Parameters(paramLabel = "VOLUME", description = "The volume, or VOLUME@SNAPSHOT.") VolumeReference volume,
            @Parameters(paramLabel = "SNAPSHOT", arity = "0..1", description = "The snapshot.") @Nullable
                    SnapshotName snapshot,
            @Mixin ReadOptions options) {
        SnapshotName name = volume.at(snapshot).requiredSnapshot();
        options.get(context, client -> client.snapshots().get(volume.volume(), name), SnapshotText::describe);
    }

    @Command(
            name = "delete",
            aliases = "rm",
            description = "Delete a snapshot. The volume and its other snapshots stay as they are.",
            footer = {"%nExample:", "  holdfast snapshot delete data monday"})
    void delete(
            @Parameters(paramLabel = "VOLUME", description = "The volume, or VOLUME@SNAPSHOT.") VolumeReference volume,
            @Parameters(paramLabel = "SNAPSHOT", arity = "0..1", description = "The snapshot.") @Nullable
                    SnapshotName snapshot,
            @Mixin ChangeFlags flags) {
        SnapshotName name = volume.at(snapshot).requiredSnapshot();
        Change change = flags.begin(context);
        SnapshotInfo found =
                change.connection().call(client -> client.snapshots().get(volume.volume(), name));
        change.make(
                (client, options) -> client.snapshots().delete(found.volume(), name, options.pinnedTo(found.id())),
                () -> "Deleted snapshot " + name + " of volume " + found.volume() + ".");
    }

    @Command(
            name = "revert",
            description = "Take a detached volume back to a snapshot. Writes that no snapshot holds are lost.",
            footer = {"%nExample:", "  holdfast volume detach data && holdfast snapshot revert data monday"})
    void revert(
            @Parameters(paramLabel = "VOLUME", description = "The volume, or VOLUME@SNAPSHOT.") VolumeReference volume,
            @Parameters(paramLabel = "SNAPSHOT", arity = "0..1", description = "The snapshot.") @Nullable
                    SnapshotName snapshot,
            @Mixin ChangeFlags flags) {
        SnapshotName name = volume.at(snapshot).requiredSnapshot();
        Change change = flags.begin(context);
        SnapshotInfo found =
                change.connection().call(client -> client.snapshots().get(volume.volume(), name));
        change.make(
                (client, options) -> client.snapshots().revert(found.volume(), name, options.pinnedTo(found.id())),
                () -> "Reverted volume " + found.volume() + " to snapshot " + name + ".");
    }

    @Command(
            name = "restore",
            description = "Copy a snapshot into a new volume, as volume clone does.",
            customSynopsis = "holdfast snapshot restore [OPTIONS] VOLUME@SNAPSHOT NEW",
            footer = {
                "%nExamples:",
                "  holdfast snapshot restore data@monday data-again",
                "  holdfast snapshot restore data monday data-again --size 20Gi"
            })
    void restore(
            @Parameters(index = "0", paramLabel = "VOLUME@SNAPSHOT", description = "The snapshot, also as two words.")
                    VolumeReference volume,
            @Parameters(index = "1..2", arity = "1..2", paramLabel = "NEW", description = "The new volume.")
                    List<String> rest,
            @Mixin NewVolumeOptions wanted,
            @Mixin ChangeFlags flags) {
        VolumeReference source = volume.at(rest.size() == 1 ? null : new SnapshotName(rest.get(0)));
        source.requiredSnapshot();
        wanted.cloneOf(source, new VolumeName(rest.get(rest.size() - 1)), flags.begin(context));
    }

    private static List<SnapshotInfo> ofAllVolumes(HoldfastClient client) {
        return client.volumes().stream()
                .map(client.snapshots()::of)
                .flatMap(List::stream)
                .toList();
    }
}
