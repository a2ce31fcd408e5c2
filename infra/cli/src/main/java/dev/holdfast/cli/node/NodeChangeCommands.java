package dev.holdfast.cli.node;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.ClusterClient;
import dev.holdfast.api.http.ClusterInfo;
import dev.holdfast.api.http.DeparturePlan;
import dev.holdfast.api.http.MaintenancePlan;
import dev.holdfast.api.http.NodePatch;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.ReclaimRequest;
import dev.holdfast.cli.operation.Change;
import dev.holdfast.cli.operation.ChangeFlags;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.VolumeName;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands of {@code holdfast node} that change one. Each is pinned to the incarnation that has the name when it starts. */
interface NodeChangeCommands {
    Context context();

    @Command(
            name = "cordon",
            description = "Place no new replica on a node.",
            footer = {"%nExample:", "  holdfast node cordon node-2"})
    default void cordon(
            @Parameters(paramLabel = "NAME", description = "The node.") NodeName name, @Mixin ChangeFlags flags) {
        change(flags, name, (client, options) -> client.cordon(name, true, options), name + " is cordoned.");
    }

    @Command(
            name = "uncordon",
            description = "Let a node take replicas again. This ends its drain.",
            footer = {"%nExample:", "  holdfast node uncordon node-2"})
    default void uncordon(
            @Parameters(paramLabel = "NAME", description = "The node.") NodeName name, @Mixin ChangeFlags flags) {
        change(flags, name, (client, options) -> client.cordon(name, false, options), name + " takes replicas.");
    }

    @Command(
            name = "set",
            description = "Give a node a zone, in place of its agent's.",
            footer = {"%nExample:", "  holdfast node set node-2 --zone rack-1"})
    default void set(
            @Parameters(paramLabel = "NAME", description = "The node.") NodeName name,
            @Option(
                            names = "--zone",
                            paramLabel = "ZONE",
                            required = true,
                            description = "The zone, or '' for the agent's.")
                    String zone,
            @Mixin ChangeFlags flags) {
        change(
                flags,
                name,
                (client, options) -> client.updateNode(name, new NodePatch(zone), options),
                name + " is updated.");
    }

    @Command(
            name = "reclaim",
            description = "Let an agent that has a node's disks, but not its data directory, be that node again.",
            footer = {"%nExample:", "  holdfast node reclaim node-2"})
    default void reclaim(
            @Parameters(paramLabel = "NAME", description = "The node.") NodeName name,
            @Option(
                            names = "--confirm",
                            paramLabel = "CODE",
                            description = "The code that the agent prints. Without it, nothing changes.")
                    @Nullable
                    String code,
            @Mixin ChangeFlags flags) {
        change(
                flags,
                name,
                (client, options) -> client.reclaim(name, new ReclaimRequest(code), options),
                name + " is reclaimed. Each of its replicas is checked before it is used.");
    }

    @Command(
            name = "drain",
            description = "Cordon a node, and build each of its replicas elsewhere before removing it.",
            footer = {
                "%nExamples:",
                "  holdfast node drain node-2 --dry-run",
                "  holdfast node drain node-2 --timeout 2h"
            })
    default void drain(
            @Parameters(paramLabel = "NAME", description = "The node.") NodeName name,
            @Option(names = "--dry-run", description = "Show the plan, and change nothing.") boolean dryRun,
            @Mixin ChangeFlags flags) {
        if (dryRun) {
            show(flags, client -> client.drainPlan(name));
        } else {
            change(flags, name, (client, options) -> client.drain(name, options), name + " is drained.");
        }
    }

    @Command(
            name = "maintenance",
            description =
                    "Wait until a node can go down, and then keep its replicas until it is back and they have caught up.",
            footer = {
                "%nExamples:",
                "  holdfast node maintenance node-2 --dry-run",
                "  holdfast node maintenance node-2 --timeout 2h --reason 'new kernel'",
                "  holdfast node maintenance node-2 --end"
            })
    default void maintenance(
            @Parameters(paramLabel = "NAME", description = "The node.") NodeName name,
            @Option(
                            names = "--except",
                            paramLabel = "VOLUME",
                            split = ",",
                            description = "A volume that may be unusable while the node is down. Repeatable.")
                    @Nullable
                    List<VolumeName> except,
            @Option(names = "--dry-run", description = "Say whether it can go down now, and change nothing.")
                    boolean dryRun,
            @Option(names = "--end", description = "The work is done. Wait until its replicas have caught up.")
                    boolean end,
            @Mixin ChangeFlags flags) {
        List<VolumeName> volumes = Objects.requireNonNullElse(except, List.of());
        if (end && (dryRun || except != null)) {
            throw Failure.badInput("--end goes with neither --dry-run nor --except.");
        } else if (end) {
            change(
                    flags,
                    name,
                    (client, options) -> client.endMaintenance(name, options),
                    name + " is out of maintenance.");
        } else if (dryRun) {
            MaintenancePlan plan = flags.client()
                    .connect(context())
                    .call(client -> client.cluster().maintenancePlan(name, volumes));
            flags.client().show(context(), plan, () -> NodeText.describe(plan));
            if (!plan.canGoDown()) {
                throw new Failure(ExitCode.REFUSED, name + " cannot go down now.");
            }
        } else {
            change(
                    flags,
                    name,
                    (client, options) -> client.startMaintenance(name, volumes, options),
                    name + " is in maintenance, and can go down now.");
        }
    }

    @Command(
            name = "remove",
            aliases = {"rm", "delete"},
            description =
                    "Remove a node for good, dead or alive. Its replicas are rebuilt afterwards, unless it is drained first.",
            footer = {
                "%nExamples:",
                "  holdfast node remove node-2 --drain",
                "  holdfast node remove node-3 --lose scratch --reason 'burnt out'"
            })
    default void remove(
            @Parameters(paramLabel = "NAME", description = "The node.") NodeName name,
            @Option(names = "--drain", description = "Build its replicas elsewhere first.") boolean drain,
            @Option(
                            names = "--lose",
                            paramLabel = "VOLUME",
                            split = ",",
                            description = "A volume, by name or ID, that may be lost with the node. Repeatable.")
                    @Nullable
                    List<String> lose,
            @Option(names = "--dry-run", description = "Show the plan, and change nothing.") boolean dryRun,
            @Mixin ChangeFlags flags) {
        List<VolumeId> ids = Objects.requireNonNullElse(lose, List.<String>of()).stream()
                .map(volume -> idOf(flags, volume.strip()))
                .toList();
        if (dryRun) {
            show(flags, client -> client.removalPlan(name, drain, ids));
        } else {
            change(flags, name, (client, options) -> client.remove(name, drain, ids, options), name + " is removed.");
        }
    }

    @Command(
            name = "replace",
            description = "Drain a node towards one that has joined, and remove it.",
            footer = {"%nExample:", "  holdfast node replace node-2 --with node-5"})
    default void replace(
            @Parameters(paramLabel = "NAME", description = "The node that leaves.") NodeName name,
            @Option(names = "--with", paramLabel = "NAME", required = true, description = "The node that takes over.")
                    NodeName successor,
            @Option(names = "--dry-run", description = "Show the plan, and change nothing.") boolean dryRun,
            @Mixin ChangeFlags flags) {
        if (dryRun) {
            show(flags, client -> client.replacementPlan(name, successor));
        } else {
            change(
                    flags,
                    name,
                    (client, options) -> client.replace(name, successor, options),
                    successor + " has replaced " + name + ".");
        }
    }

    private void change(
            ChangeFlags flags,
            NodeName name,
            BiFunction<ClusterClient, ChangeOptions, OperationInfo> request,
            String done) {
        Change change = flags.begin(context());
        // Among the members, since one whose agent never called is in no list of nodes.
        Optional<NodeId> id = change
                .connection()
                .call(client -> client.cluster().status())
                .members()
                .stream()
                .filter(member -> member.name().equals(name))
                .map(ClusterInfo.MemberInfo::nodeId)
                .findFirst();
        change.make(
                (client, options) -> request.apply(
                        client.cluster(), id.map(options::pinnedTo).orElse(options)),
                () -> done);
    }

    private void show(ChangeFlags flags, Function<ClusterClient, DeparturePlan> read) {
        DeparturePlan plan = flags.client().connect(context()).call(client -> read.apply(client.cluster()));
        flags.client().show(context(), plan, () -> NodeText.describe(plan));
        if (!plan.refusals().isEmpty()) {
            throw new Failure(ExitCode.REFUSED, "It would be refused.");
        }
    }

    private VolumeId idOf(ChangeFlags flags, String volume) {
        return volume.matches("(?i)vol-[0-9a-z]{20}")
                ? new VolumeId(volume)
                : flags.client()
                        .connect(context())
                        .call(client -> client.volume(new VolumeName(volume)))
                        .id();
    }
}
