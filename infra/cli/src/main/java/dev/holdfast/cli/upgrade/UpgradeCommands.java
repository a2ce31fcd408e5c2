package dev.holdfast.cli.upgrade;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.http.PreflightInfo;
import dev.holdfast.api.http.UpgradeInfo;
import dev.holdfast.api.http.UpgradeRequest;
import dev.holdfast.cli.client.ReadOptions;
import dev.holdfast.cli.operation.Change;
import dev.holdfast.cli.operation.ChangeFlags;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.ClusterCommand.SteerUpgrade;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.upgrade.UpgradePlan;
import dev.holdfast.commands.value.Version;
import dev.holdfast.commands.value.VolumeName;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code holdfast upgrade}. */
@Command(
        name = "upgrade",
        aliases = "upgrades",
        synopsisSubcommandLabel = "COMMAND",
        description = "Upgrade the nodes one at a time, and roll back.",
        footer = {
            "%nExamples:",
            "  holdfast upgrade start 1.4.0 --dry-run",
            "  holdfast upgrade start 1.4.0",
            "  holdfast upgrade finalise"
        })
public record UpgradeCommands(Context context) {
    private static final String ID = "The upgrade. Default: the latest.";

    @Command(
            name = "start",
            description = "Check, then upgrade each node to a release that is installed on it.",
            footer = {"%nExample:", "  holdfast upgrade start 1.4.0 --except scratch --timeout 1h"})
    void start(
            @Parameters(paramLabel = "VERSION", description = "The release.") String release,
            @Option(names = "--dry-run", description = "List every reason why it could not start, and change nothing.")
                    boolean dryRun,
            @Option(
                            names = "--except",
                            paramLabel = "VOLUME",
                            split = ",",
                            description = "A volume that need not be healthy. Repeatable.")
                    @Nullable
                    List<VolumeName> except,
            @Option(
                            names = "--replace",
                            description =
                                    "Drain and remove the old nodes, in favour of those that have joined with this version.")
                    boolean replace,
            @Option(
                            names = "--gate",
                            paramLabel = "TIME",
                            description =
                                    "How long a node may take over a step before all are rolled back. Default: 5m.")
                    @Nullable
                    Duration stepTimeout,
            @Mixin ChangeFlags flags) {
        Version version = new Version(release);
        UpgradeRequest request = new UpgradeRequest(
                version,
                replace ? UpgradePlan.Strategy.REPLACE : null,
                except,
                stepTimeout == null ? null : (int) Math.min(stepTimeout.toSeconds(), Integer.MAX_VALUE));
        if (!dryRun) {
            flags.begin(context)
                    .make(
                            (client, options) -> client.cluster().upgrade(request, options),
                            () -> outcome(flags, version));
            return;
        }
        PreflightInfo preflight =
                flags.client().connect(context).call(client -> client.cluster().preflight(request));
        flags.client().show(context, preflight, () -> UpgradeText.describe(preflight));
        if (!preflight.problems().isEmpty()) {
            throw new Failure(ExitCode.REFUSED, "The upgrade cannot start.");
        }
    }

    @Command(
            name = "list",
            aliases = "ls",
            description = "List the latest upgrades, oldest first.",
            footer = {"%nExample:", "  holdfast upgrade list"})
    void list(@Mixin ReadOptions options) {
        options.list(context, client -> client.cluster().upgrades(), UpgradeText::table);
    }

    @Command(
            name = "status",
            aliases = {"get", "show"},
            description = "Show each node's progress, and which frontends are still old.",
            footer = {"%nExample:", "  holdfast upgrade status"})
    void status(
            @Parameters(paramLabel = "ID", arity = "0..1", description = ID) @Nullable OperationId id,
            @Mixin ReadOptions options) {
        options.get(context, client -> find(client, id), UpgradeText::describe);
    }

    @Command(
            name = "pause",
            description = "Stop after the node that is under way.",
            footer = {"%nExample:", "  holdfast upgrade pause"})
    void pause(
            @Parameters(paramLabel = "ID", arity = "0..1", description = ID) @Nullable OperationId id,
            @Mixin ChangeFlags flags) {
        steer(flags, id, SteerUpgrade.Action.PAUSE, "is paused");
    }

    @Command(
            name = "resume",
            description = "Go on with a paused upgrade.",
            footer = {"%nExample:", "  holdfast upgrade resume"})
    void resume(
            @Parameters(paramLabel = "ID", arity = "0..1", description = ID) @Nullable OperationId id,
            @Mixin ChangeFlags flags) {
        steer(flags, id, SteerUpgrade.Action.RESUME, "goes on");
    }

    @Command(
            name = "rollback",
            description = "Take each node back to the version that it had. This deletes nothing.",
            footer = {"%nExample:", "  holdfast upgrade rollback --reason 'slow reads'"})
    void rollback(
            @Parameters(paramLabel = "ID", arity = "0..1", description = ID) @Nullable OperationId id,
            @Mixin ChangeFlags flags) {
        steer(flags, id, SteerUpgrade.Action.ROLLBACK, "is rolled back");
    }

    @Command(
            name = "finalise",
            aliases = "finalize",
            description = "Give up the rollback, which allows the next upgrade.",
            footer = {"%nExample:", "  holdfast upgrade finalise"})
    void finalise(
            @Parameters(paramLabel = "ID", arity = "0..1", description = ID) @Nullable OperationId id,
            @Mixin ChangeFlags flags) {
        steer(flags, id, SteerUpgrade.Action.FINALISE, "is final");
    }

    /** A node may have joined meanwhile, and an upgrade with nothing to do leaves nothing to finalise. */
    private String outcome(ChangeFlags flags, Version version) {
        return flags.client()
                .connect(context)
                .call(client -> UpgradeText.outcome(
                        version, client.nodes(), client.cluster().upgrades()));
    }

    private void steer(ChangeFlags flags, @Nullable OperationId id, SteerUpgrade.Action action, String done) {
        Change change = flags.begin(context);
        UpgradeInfo upgrade = change.connection().call(client -> find(client, id));
        change.make(
                (client, options) -> client.cluster().steer(upgrade.id(), action, options),
                () -> "The upgrade to " + upgrade.version() + " " + done + ".");
    }

    private static UpgradeInfo find(HoldfastClient client, @Nullable OperationId id) {
        return id != null
                ? client.cluster().upgrade(id)
                : client.cluster().upgrades().stream()
                        .reduce((older, newer) -> newer)
                        .orElseThrow(() -> new Failure(
                                ExitCode.NOT_FOUND,
                                "There has been no upgrade. Start one with 'holdfast upgrade start'."));
    }
}
