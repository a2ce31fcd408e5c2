package dev.holdfast.kubernetes.boot;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.host.mount.Mounter;
import dev.holdfast.host.startup.SettingException;
import dev.holdfast.host.startup.Startup;
import dev.holdfast.kubernetes.csi.EnabledServices;
import io.quarkus.runtime.Quarkus;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The driver's flags, and its start. */
@Command(
        name = "holdfast csi",
        sortOptions = false,
        footer = {"%nExample:", "  holdfast csi --endpoint unix:///run/holdfast/csi.sock --node node-1"},
        description =
                "Runs the CSI driver on a Unix socket and, if it is given a Kubernetes cluster, the watch on that.",
        subcommands = {Hooks.Preflight.class, Hooks.MayUninstall.class})
final class CsiCommand implements Runnable {
    enum Service {
        CONTROLLER,
        NODE
    }

    @Option(names = "--endpoint", paramLabel = "unix://PATH", description = "The socket. Default: CSI_ENDPOINT.")
    @Nullable
    String endpoint = System.getenv("CSI_ENDPOINT");

    @Option(names = "--node", paramLabel = "NAME", description = "This node's name, in Holdfast and in Kubernetes.")
    @Nullable
    String node;

    @Option(
            names = "--only",
            paramLabel = "SERVICE",
            description = "controller, which needs no --node, or node, which needs no server. Default: both.")
    @Nullable
    Service only;

    @Option(
            names = "--mount-dir",
            paramLabel = "DIR",
            description = "Where nbdfuse mounts its files. Default: HOLDFAST_MOUNT_DIR, or " + Mounter.DEFAULT_DIRECTORY
                    + ".")
    Path mountDirectory = Path.of(System.getenv().getOrDefault("HOLDFAST_MOUNT_DIR", Mounter.DEFAULT_DIRECTORY));

    @Mixin
    ServerOptions server = new ServerOptions();

    @Mixin
    WatchOptions watch = new WatchOptions();

    @Option(names = Startup.CONFIG, paramLabel = "FILE", description = Startup.CONFIG_HELP)
    @Nullable
    String config;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Override
    public void run() {
        SocketFile socket = SocketFile.parse(required(endpoint, "--endpoint"));
        NodeName name = only == Service.CONTROLLER
                ? null
                : SettingException.naming("--node", () -> new NodeName(required(node, "--node")));
        HoldfastClient client = only == Service.NODE ? null : server.connect();
        Optional<Beans.Watching> watching = watch.cluster().map(cluster -> {
            if (client == null) {
                throw new SettingException("The watch runs with the controller, not with --only node.");
            }
            return new Beans.Watching(cluster, watch.settings(cluster), client);
        });
        socket.makeRoom();
        Beans.launch(
                new EnabledServices(
                        client, name == null ? null : new EnabledServices.OnNode(name, new Mounter(mountDirectory))),
                watching.orElse(null));
        // Quarkus would otherwise expand "${" inside the path.
        System.setProperty(
                "quarkus.http.domain-socket", socket.path().toString().replace("$", "$$"));
        Quarkus.run();
    }

    private static String required(@Nullable String value, String flag) {
        if (value == null) {
            throw new SettingException(flag + " is required. See 'holdfast csi --help'.");
        }
        return value;
    }
}
