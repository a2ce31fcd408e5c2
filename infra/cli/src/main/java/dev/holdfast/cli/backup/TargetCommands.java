package dev.holdfast.cli.backup;

import dev.holdfast.api.http.TargetInfo;
import dev.holdfast.api.http.TargetRequest;
import dev.holdfast.cli.client.ReadOptions;
import dev.holdfast.cli.operation.Change;
import dev.holdfast.cli.operation.ChangeFlags;
import dev.holdfast.cli.program.Context;
import dev.holdfast.commands.value.TargetName;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code holdfast backup-target}. */
@Command(
        name = "backup-target",
        aliases = "backup-targets",
        synopsisSubcommandLabel = "COMMAND",
        description = "Add and remove the S3 buckets and directories that hold backups.",
        footer = {
            "%nExamples:",
            "  holdfast backup-target add offsite --url s3://backups/holdfast",
            "  holdfast backup-target list"
        })
public record TargetCommands(Context context) {
    @Command(
            name = "add",
            aliases = {"create", "set"},
            description = {
                "Add a target, new or with another cluster's backups, or replace its credentials.",
                TargetOptions.HELP
            },
            customSynopsis = "holdfast backup-target add [OPTIONS] NAME --url TARGET-URL",
            footer = {
                "%nExamples:",
                "  holdfast backup-target add nas --url file:///mnt/backups --passphrase-file passphrase.txt",
                "  holdfast backup-target add offsite --url s3://backups/holdfast --endpoint https://s3.example.com"
            })
    void add(
            @Parameters(paramLabel = "NAME", description = "What this cluster calls the target.") TargetName name,
            @Mixin TargetOptions target,
            @Mixin ChangeFlags flags) {
        target.takeUrl(flags.client());
        TargetRequest request = target.request(context);
        flags.begin(context)
                .make(
                        (client, options) -> client.backups().setTarget(name, request, options),
                        () -> "Target " + name + " is at " + request.url()
                                + ". Keep its passphrase outside this cluster: Holdfast cannot show it again, and no other cluster can restore a backup without it.");
    }

    @Command(
            name = "list",
            aliases = "ls",
            description = "List targets. TROUBLE is why the server could not read one.",
            footer = {"%nExample:", "  holdfast backup-target list"})
    void list(@Mixin ReadOptions options) {
        options.list(context, client -> client.backups().targets(), BackupText::targets);
    }

    @Command(
            name = "get",
            aliases = {"show", "describe"},
            description = "Show a target, without its secrets.",
            footer = {"%nExample:", "  holdfast backup-target get offsite -o json"})
    void get(
            @Parameters(paramLabel = "NAME", description = "The target.") TargetName name, @Mixin ReadOptions options) {
        options.get(context, client -> client.backups().target(name), BackupText::describe);
    }

    @Command(
            name = "remove",
            aliases = {"rm", "delete"},
            description = "Forget a target and its secrets. Its backups stay where they are.",
            footer = {"%nExample:", "  holdfast backup-target remove offsite"})
    void remove(
            @Parameters(paramLabel = "NAME", description = "The target.") TargetName name,
            @Option(
                            names = "--force",
                            description = "Give up its unfinished clean-ups, and the space that they would free.")
                    boolean force,
            @Mixin ChangeFlags flags) {
        Change change = flags.begin(context);
        TargetInfo found = change.connection().call(client -> client.backups().target(name));
        change.make(
                (client, options) -> client.backups().removeTarget(name, force, options),
                () -> "Removed target " + name + ". Its backups stay at " + found.url() + ".");
    }
}
