package dev.holdfast.cli.demo;

import dev.holdfast.cli.local.ClusterRequest;
import dev.holdfast.cli.local.LauncherFlags;
import dev.holdfast.cli.local.LocalCluster;
import dev.holdfast.cli.local.Ports;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.program.StopSignal;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code holdfast demo}: a temporary cluster for the {@link Scenario}, which is gone afterwards however that ends. */
@Command(
        name = "demo",
        description = "Watch a rebuild, and a compensated one, on a temporary cluster.",
        footer = {
            "%nIt takes about a minute and 1 GiB under TMPDIR, and exits non-zero if any check fails.",
            "%nExample:",
            "  holdfast demo"
        })
public final class DemoCommand implements Callable<Integer> {
    private static final int NODES = 4;

    private final Context context;

    @Mixin
    LauncherFlags launcherFlags = new LauncherFlags();

    public DemoCommand(Context context) {
        this.context = context;
    }

    @Override
    public Integer call() throws IOException {
        context.stop().catchSignals();
        Narrator narrator = new Narrator(context);
        Workspace workspace = Workspace.create(context);
        try {
            perform(narrator, workspace);
        } catch (StopSignal.Stopped e) {
            // A stop that went wrong on the way out is the more important news.
            if (e.getSuppressed().length > 0 && e.getSuppressed()[0] instanceof Failure unclean) {
                throw unclean;
            }
            workspace.delete();
            context.terminal().note("Interrupted. The temporary cluster is gone.");
            throw e;
        } catch (IOException | RuntimeException e) {
            context.terminal().note("The logs are kept in " + workspace.deleteAllButLogs());
            throw e;
        }
        workspace.delete();
        narrator.conclude();
        return ExitCode.DONE.status();
    }

    private void perform(Narrator narrator, Workspace workspace) throws IOException {
        narrator.chapter("Start a temporary cluster");
        narrator.say("The server, PostgreSQL, Kafka and " + NODES + " nodes, in "
                + workspace.directory().root() + ".");
        ClusterRequest request = new ClusterRequest(workspace.directory(), Ports.ANY, NODES, null, null);
        try (LocalCluster cluster = LocalCluster.prepare(context, request)) {
            cluster.start();
            try (CommandRunner commands = new CommandRunner(
                    context, narrator, workspace, cluster.identity().url())) {
                new Scenario(narrator, commands, workspace, cluster).run();
            }
        }
    }
}
