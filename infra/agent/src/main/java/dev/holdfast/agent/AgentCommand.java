package dev.holdfast.agent;

import static java.util.Objects.requireNonNull;

import dev.holdfast.agent.doctor.Doctor;
import dev.holdfast.agent.link.JoinTokenSource;
import dev.holdfast.agent.link.ServerTrust;
import dev.holdfast.agent.process.AgentTools;
import dev.holdfast.agent.process.SupervisorProtocol;
import dev.holdfast.agent.release.InstalledReleases;
import dev.holdfast.agent.release.ReleaseSupervisor;
import dev.holdfast.agent.replica.ListenAddress;
import dev.holdfast.agent.ring.RingFlags;
import dev.holdfast.agent.store.DataDirectory;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.store.DiskOption;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.agent.zfs.PoolOption;
import dev.holdfast.api.agent.DoctorReport;
import dev.holdfast.api.client.Servers;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.Version;
import dev.holdfast.host.process.ProcessId;
import dev.holdfast.host.startup.LogFormat;
import dev.holdfast.host.startup.SettingException;
import dev.holdfast.host.startup.Startup;
import dev.holdfast.host.tls.TlsMode;
import dev.holdfast.host.tls.TrustedServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The flags of {@code holdfast agent}, and what it runs with them: the checks, a release supervisor, or the agent. */
@Command(
        name = "holdfast agent",
        description = "Runs a node: its replicas, and the engine for the volumes attached to it.",
        sortOptions = false,
        footer = {
            "%nExamples:",
            "  holdfast agent --name node-1 --data-dir /var/lib/holdfast --server http://127.0.0.1:7480",
            "  holdfast agent --config /etc/holdfast/agent.conf"
        },
        subcommands = {StopStorage.class, MakeRelease.class},
        customSynopsis = {
            "holdfast agent --name NAME --data-dir DIR --server URL [OPTION]...",
            "       holdfast agent stop-storage DIR...",
            "       holdfast agent make-release DIR [--as VERSION] [--storage-daemon FILE]"
        })
final class AgentCommand implements Callable<Integer> {

    static final String EXAMINE = "--examine";
    private static final int HIGHEST_PORT = 65_535;

    @Option(names = "--name", paramLabel = "NAME", description = "The node's name.")
    private @Nullable String name;

    @Option(names = "--data-dir", paramLabel = "DIR", description = "Where the node keeps its identity and replicas.")
    private @Nullable Path dataDir;

    @Option(
            names = "--server",
            paramLabel = "URL",
            defaultValue = "${env:HOLDFAST_URL}",
            description = "The control plane: one server, or several separated by commas. Default: HOLDFAST_URL.")
    private @Nullable String server;

    @Option(names = "--join", paramLabel = "TOKEN", description = "The join token, needed until the node has joined.")
    private @Nullable String joinToken;

    @Option(names = "--join-file", paramLabel = "FILE", description = "A file that holds the join token, or soon will.")
    private @Nullable Path joinFile;

    @Option(
            names = "--ca-file",
            paramLabel = "FILE",
            description =
                    "The authority of the server's certificate. Default: HOLDFAST_CA_FILE, or else the fingerprint in the token, or the system's.")
    private @Nullable Path caFile;

    @Option(names = "--zone", paramLabel = "ZONE", description = "What the node fails together with, such as its rack.")
    private @Nullable String zone;

    @Option(
            names = "--tag",
            paramLabel = "TAG",
            split = ",",
            description = "A word that volumes can ask for, such as ssd. Repeatable.")
    private List<String> tags = new ArrayList<>();

    @Option(
            names = "--disk",
            paramLabel = "PATH[:CAPACITY]",
            description = "A directory for replicas. Repeatable. Default: one inside the data directory.")
    private List<String> disks = new ArrayList<>();

    @Option(
            names = "--zfs-pool",
            paramLabel = "POOL[/DATASET][:CAPACITY]",
            description = "Where local volumes go. Repeatable. Default capacity: the space that it has.")
    private List<String> pools = new ArrayList<>();

    @Option(
            names = "--capacity",
            paramLabel = "SIZE",
            description =
                    "Space for replicas on each disk that names none, such as 20Gi. Default: what its file system has for them, less a headroom.")
    private @Nullable String capacity;

    @Option(
            names = "--address",
            paramLabel = "HOST",
            description = "Where replicas are served to other nodes. Default: 127.0.0.1.")
    private String address = "127.0.0.1";

    @Option(
            names = "--nbd-port",
            paramLabel = "PORT",
            description =
                    "The port for that. The ten after it are for upgrades and for transfers by TLS. Default: 0, any free one.")
    private int nbdPort;

    @Option(
            names = "--nbd-tls",
            paramLabel = "auto|on|off",
            description =
                    "Whether replicas are served only by TLS. Default: auto, which is on unless --address is on loopback.")
    private String nbdTls = "auto";

    @CommandLine.Mixin
    private RingFlags ring = new RingFlags();

    @Option(
            names = "--releases",
            paramLabel = "DIR",
            description = "Where the releases are installed that this node can be upgraded to.")
    private @Nullable Path releases;

    @Option(
            names = "--release",
            paramLabel = "VERSION",
            description = "The installed release that a new node starts with. Default: this agent.")
    private @Nullable String firstRelease;

    @Option(
            names = "--trial-seconds",
            paramLabel = "N",
            description = "How long a new release's agent has to start. Default: 60.")
    private int trialSeconds = 60;

    @Option(names = Startup.CONFIG, paramLabel = "FILE", description = Startup.CONFIG_HELP)
    @Nullable
    String config;

    @Option(names = EXAMINE, hidden = true, description = "Print a report for 'holdfast doctor', and do nothing else.")
    private boolean examine;

    @CommandLine.Spec
    private CommandLine.Model.@Nullable CommandSpec spec;

    @Option(names = LogFormat.FLAG, paramLabel = "FORMAT", description = LogFormat.HELP + " Default: text.")
    private String logFormat = "text";

    @Option(names = "--parent-pid", paramLabel = "PID", description = "Exit when this process is gone.")
    private @Nullable Long parentPid;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean showVersion;

    Path dataDirectory() {
        return required(dataDir, "--data-dir");
    }

    @Override
    public Integer call() throws IOException {
        if (examine) {
            System.out.println(Json.text(doctorReport()));
            return 0;
        }
        Agent.Options options = options();
        TrustedServers.useCaFile(caFile, System.getenv(TrustedServers.VARIABLE));
        Log.writeAs(
                SettingException.naming(LogFormat.FLAG, () -> LogFormat.parse(logFormat)),
                options.name().value());
        Path directory = dataDirectory();
        Long parent = SupervisorProtocol.variable(SupervisorProtocol.SUPERVISOR_PID)
                .map(Long::valueOf)
                .orElse(parentPid);
        if (parent != null) {
            exitWith(parent);
        }
        if (releases != null && !SupervisorProtocol.isSupervised()) {
            List<String> arguments =
                    requireNonNull(spec).commandLine().getParseResult().originalArgs();
            return new ReleaseSupervisor(
                            directory, Main.class, arguments, Main.version(), Duration.ofSeconds(trialSeconds))
                    .run(
                            new InstalledReleases(requireNonNull(options.releases())),
                            ifGiven("--release", firstRelease, Version::new));
        }
        if (releases == null) {
            ReleaseSupervisor.requireNotNeeded(directory);
        }
        AgentTools.requireAll();
        try (DataDirectory data = DataDirectory.lock(directory)) {
            Directories.writePid(data.agentPid(), ProcessHandle.current().pid());
            data.agentPid().toFile().deleteOnExit();

            new Agent(options, data).run();
        }
        return 0;
    }

    /** A machine can be examined before it has a name or a server. */
    private DoctorReport doctorReport() throws IOException {
        boolean hasServer = server != null;
        name = Objects.requireNonNullElse(name, "unnamed");
        server = Objects.requireNonNullElse(server, "http://127.0.0.1");
        Agent.Options options = options();
        TrustedServers.alsoPin(new ServerTrust(
                Objects.requireNonNullElse(dataDir, Path.of("/nonexistent")), options.joinToken())::pins);
        return new Doctor(
                        dataDir,
                        options.disks(),
                        options.pools(),
                        options.capacity(),
                        options.address(),
                        hasServer ? options.server().urls() : List.of())
                .examine();
    }

    private Agent.Options options() throws IOException {
        if (joinToken != null && joinFile != null) {
            throw new UnusableException("Give --join or --join-file, not both.");
        }
        if (firstRelease != null && releases == null) {
            throw new UnusableException("--release needs --releases, the directory that it is in.");
        }
        if (trialSeconds < 1) {
            throw new UnusableException("--trial-seconds must be 1 or more.");
        }
        if (releases != null && Files.exists(releases) && !Files.isDirectory(releases)) {
            throw new UnusableException("--releases " + releases + " is not a directory.");
        }
        if (nbdPort < 0 || nbdPort > HIGHEST_PORT) {
            throw new UnusableException("--nbd-port must be between 0 and " + HIGHEST_PORT + ".");
        }
        return new Agent.Options(
                SettingException.naming("--name", () -> new NodeName(required(name, "--name"))),
                SettingException.naming(
                        "--server (or HOLDFAST_URL)",
                        () -> Servers.parse(required(server, "--server (or HOLDFAST_URL)"))),
                new JoinTokenSource(joinToken, joinFile),
                ifGiven("--zone", zone, Tag::new),
                SettingException.naming(
                        "--tag",
                        () -> Tag.normalise(
                                tags.stream().map(String::strip).map(Tag::new).toList())),
                SettingException.naming(
                        "--disk", () -> disks.stream().map(DiskOption::parse).toList()),
                SettingException.naming("--zfs-pool", () -> PoolOption.parseAll(pools)),
                ifGiven("--capacity", capacity, Size::parse),
                new ListenAddress(address, nbdPort),
                TlsMode.parse(nbdTls).orElseThrow(() -> new UnusableException("--nbd-tls must be auto, on or off.")),
                ring.addresses(address),
                releases == null ? null : releases.toAbsolutePath().normalize());
    }

    private static <T> @Nullable T ifGiven(String option, @Nullable String value, Function<String, T> parse) {
        return value == null ? null : SettingException.naming(option, () -> parse.apply(value));
    }

    private static <T> T required(@Nullable T value, String option) {
        if (value == null) {
            throw new UnusableException(option + " is required. See holdfast agent --help.");
        }
        return value;
    }

    private static void exitWith(long pid) {
        Optional<ProcessId> parent = ProcessId.of(pid);
        Threads.repeat("parent", Duration.ofMillis(200), () -> {
            if (parent.filter(ProcessId::alive).isEmpty()) {
                Log.info("Process " + pid + " is gone, so the agent ends. The storage processes go on.");
                System.exit(0);
            }
        });
    }
}
