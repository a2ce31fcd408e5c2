package dev.holdfast.cli.backup;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.api.http.BackupRequest;
import dev.holdfast.api.http.TargetInfo;
import dev.holdfast.cli.client.ReadOptions;
import dev.holdfast.cli.image.ImageFormat;
import dev.holdfast.cli.operation.Change;
import dev.holdfast.cli.operation.ChangeFlags;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.text.Output;
import dev.holdfast.cli.volume.NewVolumeOptions;
import dev.holdfast.cli.volume.SnapshotText;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code holdfast backup}. A backup's name is looked up once, and the request then names its ID. */
@Command(
        name = "backup",
        aliases = "backups",
        synopsisSubcommandLabel = "COMMAND",
        description = "Back up volumes to a target outside the cluster, and restore them.",
        footer = {
            "%nExamples:",
            "  holdfast backup create data monday",
            "  holdfast backup list data",
            "  holdfast backup restore data@monday data-again"
        })
public record BackupCommands(Context context) {
    private static final String WITHOUT_CLUSTER = "This also works with no cluster. Then " + TargetOptions.HELP;

    @Command(
            name = "create",
            aliases = "take",
            description = "Back up a volume, attached or not. A name that is taken is refused.",
            footer = {
                "%nExamples:",
                "  holdfast backup create data",
                "  holdfast backup create data before-upgrade --target offsite --snapshot monday"
            })
    void create(
            @Parameters(paramLabel = "VOLUME", description = "The volume.") VolumeName volume,
            @Parameters(
                            paramLabel = "NAME",
                            arity = "0..1",
                            description = "The backup's name. Default: the time, in UTC.")
                    @Nullable
                    BackupName given,
            @Option(names = "--target", paramLabel = "TARGET", description = "Where to. Default: the only target.")
                    @Nullable
                    TargetName chosen,
            @Option(
                            names = "--snapshot",
                            paramLabel = "SNAPSHOT",
                            description = "Back up this snapshot. Default: the volume as it is now.")
                    @Nullable
                    SnapshotName snapshot,
            @Mixin ChangeFlags flags) {
        BackupName name = requireNonNullElse(given, new BackupName(SnapshotText.nameForNow()));
        Change change = flags.begin(context);
        VolumeInfo found = change.connection().call(client -> client.volume(volume));
        TargetName target = chosen == null ? change.connection().call(BackupCommands::onlyTarget) : chosen;
        BackupRequest request = new BackupRequest(target, snapshot);
        change.make(
                (client, options) -> client.backups()
                        .take(
                                volume,
                                name,
                                request,
                                options.pinnedTo(found.id()).underNewName()),
                () -> "Target " + target + " has backup " + volume + "@" + name + ".");
    }

    @Command(
            name = "list",
            aliases = "ls",
            description = {
                "List backups, oldest first, also of other clusters' volumes. UPLOADED is what one added to its target.",
                WITHOUT_CLUSTER
            },
            footer = {
                "%nExamples:",
                "  holdfast backup list data --target offsite",
                "  holdfast backup list --url s3://backups/holdfast"
            })
    void list(
            @Parameters(paramLabel = "VOLUME", arity = "0..1", description = "The volume. Default: all.") @Nullable
                    VolumeName volume,
            @Option(names = "--target", paramLabel = "TARGET", description = "The target. Default: all.") @Nullable
                    TargetName target,
            @Mixin TargetOptions direct,
            @Mixin ReadOptions options)
            throws IOException {
        if (!direct.replacesCluster(options.client(), target)) {
            options.list(context, client -> BackupReference.list(client, target, volume), BackupText::table);
        } else if (options.watches()) {
            throw Failure.badInput("--watch needs a cluster. Leave it out to list a target by its URL.");
        } else {
            new OfflineBackups(context, direct, options.client().output()).list(volume);
        }
    }

    @Command(
            name = "get",
            aliases = {"show", "describe"},
            description = "Show a backup.",
            footer = {"%nExample:", "  holdfast backup get data@monday -o json"})
    void get(@Mixin BackupArguments backup, @Mixin ReadOptions options) {
        options.get(context, backup::find, BackupText::describe);
    }

    @Command(
            name = "delete",
            aliases = "rm",
            description = "Delete a backup from its target, for every cluster. Other backups stay whole.",
            footer = {"%nExample:", "  holdfast backup delete data@monday"})
    void delete(@Mixin BackupArguments backup, @Mixin ChangeFlags flags) {
        Change change = flags.begin(context);
        BackupInfo found = change.connection().call(backup::find);
        change.make(
                (client, options) -> client.backups().delete(found.target(), found.id(), options),
                () -> "Deleted backup " + BackupText.name(found) + " from target " + found.target() + ".");
    }

    @Command(
            name = "verify",
            description = {"Read a backup through, and check every byte.", WITHOUT_CLUSTER},
            footer = {"%nExample:", "  holdfast backup verify data@monday"})
    void verify(@Mixin BackupArguments backup, @Mixin TargetOptions direct, @Mixin ChangeFlags flags)
            throws IOException {
        if (direct.replacesCluster(flags.client(), backup.target)) {
            new OfflineBackups(context, direct, flags.client().output()).verify(backup.reference());
            return;
        }
        Change change = flags.begin(context);
        BackupInfo found = change.connection().call(backup::find);
        change.make(
                (client, options) -> client.backups().verify(found.target(), found.id(), options),
                () -> "Backup " + BackupText.name(found) + " on target " + found.target() + " is whole.");
    }

    @Command(
            name = "export",
            description =
                    "Turn a backup into a sparse image file, with no cluster. S3's credentials are AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
            footer = {"%nExample:", "  holdfast backup export --url s3://backups/holdfast data@monday data.qcow2"})
    void export(
            @Parameters(paramLabel = "BACKUP", description = "Its ID, VOLUME@NAME, or VOLUME for the newest.")
                    BackupReference backup,
            @Parameters(paramLabel = "FILE", description = "The file to write.") Path file,
            @Option(
                            names = "--url",
                            required = true,
                            paramLabel = "URL",
                            description = "The target: s3://BUCKET/PREFIX or file:///DIRECTORY.")
                    String url,
            @Option(
                            names = "--format",
                            paramLabel = "FORMAT",
                            description = "raw or qcow2. Default: by the file's name, or else raw.")
                    @Nullable
                    ImageFormat format,
            @Option(names = "--force", description = "Replace the file if it exists.") boolean force,
            @Mixin TargetOptions direct,
            @Mixin Output output)
            throws IOException {
        new OfflineBackups(context, direct.at(url), output).export(backup, file, format, force);
    }

    @Command(
            name = "restore",
            description = "Restore a backup into a new volume, which gets its labels and any that are given.",
            customSynopsis = "holdfast backup restore [OPTIONS] BACKUP NEW",
            footer = {
                "%nExamples:",
                "  holdfast backup restore data@monday data-again",
                "  holdfast backup restore data data-standby --standby --replicas 2"
            })
    void restore(
            @Parameters(
                            index = "0",
                            paramLabel = "BACKUP",
                            description =
                                    "Its ID, VOLUME@NAME, also as two words, or VOLUME for the newest that is ready.")
                    BackupReference backup,
            @Parameters(index = "1..2", arity = "1..2", paramLabel = "NEW", description = "The new volume.")
                    List<String> rest,
            @Option(names = "--target", paramLabel = "TARGET", description = "Look only on this target.") @Nullable
                    TargetName target,
            @Option(
                            names = "--standby",
                            description = "Go on to follow the volume's later backups, until holdfast volume promote.")
                    boolean standby,
            @Mixin NewVolumeOptions wanted,
            @Mixin ChangeFlags flags) {
        BackupReference source = backup.at(rest.size() == 1 ? null : new BackupName(rest.get(0)));
        VolumeName name = new VolumeName(rest.get(rest.size() - 1));
        Change change = flags.begin(context);
        BackupInfo found = change.connection().call(client -> source.find(client, target));
        VolumeRequest request = wanted.from(SourceRequest.of(found.target(), found.id(), standby));
        change.make(
                (client, options) -> client.createVolume(name, request, options.underNewName()),
                () -> "Restored " + BackupText.name(found) + ", " + BackupText.taken(found) + ", as "
                        + (standby ? "standby " : "") + "volume " + name + ".");
    }

    private static TargetName onlyTarget(HoldfastClient client) {
        List<TargetName> names =
                client.backups().targets().stream().map(TargetInfo::name).toList();
        if (names.isEmpty()) {
            throw new Failure(
                    ExitCode.NOT_FOUND, "There is no backup target. Add one with: holdfast backup-target add");
        } else if (names.size() > 1) {
            throw Failure.badInput("Choose a target with --target: "
                    + names.stream().map(TargetName::value).collect(Collectors.joining(", ")) + ".");
        }
        return names.get(0);
    }
}
