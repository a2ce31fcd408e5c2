package dev.holdfast.cli.local;

import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.StopSignal;
import dev.holdfast.cli.program.Terminal;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code holdfast up}. */
@Command(
        name = "up",
        description = "Run a whole cluster on this machine, until Ctrl-C.",
        footer = {
            "%nIt runs the server, with PostgreSQL and Kafka, and one agent per node, all on loopback,",
            "and restarts any that die. Run again on the same directory, it carries on.",
            "%nExamples:",
            "  holdfast up",
            "  holdfast up --data-dir /tmp/second --port 7481 --kafka-port 7493 --nodes 3"
        })
public final class UpCommand implements Callable<Integer> {
    private final Context context;

    @Option(
            names = "--data-dir",
            paramLabel = "DIR",
            description = "Where everything is kept. Default: ~/.local/share/holdfast.")
    @Nullable
    Path dataDirectory;

    @Option(names = "--port", paramLabel = "PORT", description = "The HTTP port; 0 picks a free one. Default: 7480.")
    int port = 7480;

    @Option(
            names = "--kafka-port",
            paramLabel = "PORT",
            description = "The Kafka port; 0 picks a free one. Default: 7492.")
    int kafkaPort = 7492;

    @Option(names = "--nodes", paramLabel = "N", description = "How many nodes to run. Default: as last time, or 4.")
    @Nullable
    Integer nodes;

    @Option(
            names = "--node-capacity",
            paramLabel = "SIZE",
            description = "The space that each node offers. Default: as last time, or 20Gi.")
    @Nullable
    Size nodeCapacity;

    @Option(
            names = "--releases",
            paramLabel = "DIR",
            description =
                    "Where the nodes find the releases that they can be upgraded to. Default: as last time, or none.")
    @Nullable
    Path releases;

    @Mixin
    LauncherFlags launcherFlags = new LauncherFlags();

    public UpCommand(Context context) {
        this.context = context;
    }

    @Override
    public Integer call() throws IOException {
        DataDirectory directory =
                dataDirectory == null ? DataDirectory.standard(context) : new DataDirectory(dataDirectory);
        ClusterRequest request =
                new ClusterRequest(directory, new Ports(port, kafkaPort), nodes, nodeCapacity, releases);
        context.stop().catchSignals();
        try (LocalCluster cluster = LocalCluster.prepare(context, request)) {
            ClusterRegistry registry = new ClusterRegistry(context);
            registry.add(cluster.identity());
            try {
                runUntilStopped(cluster);
            } finally {
                registry.remove(cluster.identity());
            }
        }
        context.terminal().tell("Stopped. The data stays in " + directory.root() + ".");
        return ExitCode.DONE.status();
    }

    private void runUntilStopped(LocalCluster cluster) {
        Terminal terminal = context.terminal();
        int count = cluster.size().nodes();
        if (nodes != null && nodes < count) {
            terminal.note(
                    "The data directory has " + count + " nodes, which may hold replicas, so all of them will run.");
        }
        terminal.tell("Starting the server, PostgreSQL, Kafka and " + count + (count == 1 ? " node." : " nodes."));
        try {
            cluster.start();
            WelcomeText.lines(context.launcher(), cluster).forEach(terminal::tell);
            while (true) {
                context.stop().pause(Duration.ofMillis(250));
                cluster.tend();
            }
        } catch (StopSignal.Stopped e) {
            terminal.tell("Stopping the agents, the storage processes and the server.");
        }
    }
}
