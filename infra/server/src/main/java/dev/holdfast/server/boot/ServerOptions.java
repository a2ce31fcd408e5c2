package dev.holdfast.server.boot;

import dev.holdfast.api.client.Servers;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.cluster.SettingsPatch;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.host.startup.Flag;
import dev.holdfast.host.startup.LogFormat;
import dev.holdfast.host.startup.Startup;
import dev.holdfast.server.runtime.kafka.ClientFile;
import dev.holdfast.server.settings.KafkaSettings;
import dev.holdfast.server.settings.Ports;
import dev.holdfast.server.settings.StartupException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The flags of {@code holdfast server}. Each can also be set as {@code HOLDFAST_<FLAG>} in the environment. */
@CommandLine.Command(
        name = "holdfast server",
        sortOptions = false,
        showDefaultValues = true,
        description = "Runs the control plane, with an embedded PostgreSQL and Kafka unless external ones are named.",
        footer = {
            "",
            "Each flag can be set in the environment instead: --database-url is HOLDFAST_DATABASE_URL.",
            "The database password is read from HOLDFAST_DATABASE_PASSWORD only.",
            "",
            "Examples:",
            "  holdfast server --data-dir /var/lib/holdfast-server",
            "  holdfast server --config /etc/holdfast/server.conf"
        })
public final class ServerOptions {
    @Option(
            names = "--data-dir",
            paramLabel = "DIR",
            required = true,
            description = "Holds admin.token and the embedded parts' data.")
    Path dataDir = Path.of("");

    @Option(names = "--host", description = "The address to listen on.")
    String host = "127.0.0.1";

    @Option(names = "--port", description = "The port of the HTTP API.")
    int port = 7480;

    @CommandLine.Mixin
    SecurityOptions security = new SecurityOptions();

    @Option(
            names = "--database-url",
            paramLabel = "URL",
            description = "An external PostgreSQL: jdbc:postgresql://HOST:PORT/DATABASE.")
    @Nullable
    String databaseUrl;

    @Option(names = "--database-user", paramLabel = "USER", description = "The user of the external PostgreSQL.")
    String databaseUser = "holdfast";

    @Option(
            names = "--kafka-bootstrap",
            paramLabel = "HOST:PORT",
            description = "An external Kafka's brokers, separated by commas.")
    @Nullable
    String kafkaBootstrap;

    @Option(names = "--kafka-port", paramLabel = "PORT", description = "The port of the embedded Kafka, on loopback.")
    int kafkaPort = 7492;

    @Option(
            names = "--kafka-partitions",
            paramLabel = "N",
            description = "The partitions of holdfast.events, if it has to be created.")
    int kafkaPartitions = 6;

    @Option(
            names = "--kafka-retention-days",
            paramLabel = "N",
            description = "How long holdfast.events has to keep an event. 0 is for ever.")
    int kafkaRetentionDays;

    @Option(
            names = "--kafka-replication-factor",
            paramLabel = "N",
            description = "Of the topics that have to be created. Default: the broker's.")
    @Nullable
    Short kafkaReplicationFactor;

    @Option(
            names = "--kafka-config",
            paramLabel = "FILE",
            description = "Java properties with an external Kafka's TLS and SASL settings.")
    @Nullable
    Path kafkaConfig;

    @Option(
            names = "--replenish-after-seconds",
            paramLabel = "N",
            description = "That setting's first value, in a new cluster.")
    int replenishAfterSeconds = Settings.DEFAULTS.replenishAfterSeconds();

    @Option(
            names = "--expect-nodes",
            paramLabel = "N",
            description = "Be ready only once this many nodes have reported.")
    int expectNodes;

    @Option(
            names = "--recover",
            description = "The database was restored or lost: change nothing until 'holdfast recover' is confirmed.")
    boolean recover;

    @Option(names = LogFormat.FLAG, paramLabel = "FORMAT", description = LogFormat.HELP)
    String logFormat = "text";

    @Option(
            names = "--otlp-endpoint",
            paramLabel = "URL",
            description = "An OpenTelemetry collector to send traces to, by OTLP over HTTP. Default: none are sent.")
    @Nullable
    String otlpEndpoint;

    @Option(names = "--parent-pid", paramLabel = "PID", description = "Stop when this process is gone.")
    @Nullable
    Long parentPid;

    @Option(names = Startup.CONFIG, paramLabel = "FILE", description = Startup.CONFIG_HELP)
    @Nullable
    String config;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    static List<Flag> flags() {
        return new CommandLine(new ServerOptions())
                .getCommandSpec().options().stream()
                        .map(option ->
                                new Flag(option.longestName(), option.typeInfo().isBoolean(), option.isMultiValue()))
                        .toList();
    }

    /** Empty if only the help was asked for. */
    static Optional<ServerOptions> parse(String... args) {
        ServerOptions options = new ServerOptions();
        CommandLine line = new CommandLine(options)
                .setExpandAtFiles(false)
                .setDefaultValueProvider(ServerOptions::fromEnvironment);
        try {
            line.parseArgs(args);
        } catch (CommandLine.ParameterException e) {
            throw new StartupException(e.getMessage() + ". See 'holdfast server --help'.", e);
        }
        if (options.help) {
            line.usage(System.out);
            return Optional.empty();
        }
        options.check();
        return Optional.of(options);
    }

    private static @Nullable String fromEnvironment(CommandLine.Model.ArgSpec argument) {
        String flag = ((CommandLine.Model.OptionSpec) argument).longestName().substring(2);
        String value = System.getenv("HOLDFAST_" + flag.toUpperCase(Locale.ROOT).replace('-', '_'));
        return value == null || value.isBlank() ? null : value.strip();
    }

    private void check() {
        logFormat();
        traces();
        checkRange("--port", port, 1, 65_535);
        checkRange("--kafka-port", kafkaPort, 1, 65_535);
        checkRange("--kafka-partitions", kafkaPartitions, 1, 1_000);
        checkRange("--expect-nodes", expectNodes, 0, 100_000);
        checkRange("--kafka-retention-days", kafkaRetentionDays, 0, 36_500);
        if (kafkaBootstrap == null && kafkaConfig == null && port == kafkaPort) {
            throw new StartupException("--port and --kafka-port are both " + port + ". Give each its own.");
        }
        if (databaseUrl != null && !databaseUrl.startsWith("jdbc:postgresql:")) {
            throw new StartupException("--database-url must have the form jdbc:postgresql://HOST:PORT/DATABASE.");
        }
        try {
            firstSettings();
        } catch (RefusedException e) {
            throw new StartupException("--replenish-after-seconds: " + e.getMessage(), e);
        }
    }

    KafkaSettings kafka() {
        Map<String, String> client = kafkaConfig == null ? Map.of() : ClientFile.read(kafkaConfig);
        String external = kafkaBootstrap == null ? client.get(ClientFile.BOOTSTRAP) : kafkaBootstrap;
        if (external == null && kafkaConfig != null) {
            throw new StartupException(
                    "--kafka-config is for an external Kafka. Give --kafka-bootstrap, or bootstrap.servers in the file.");
        }
        if (external != null && !external.matches("[^,\\s/]+:\\d{1,5}(\\s*,\\s*[^,\\s/]+:\\d{1,5})*")) {
            throw new StartupException((kafkaBootstrap == null ? ClientFile.BOOTSTRAP : "--kafka-bootstrap")
                    + " must be HOST:PORT, or several separated by commas.");
        }
        if (kafkaReplicationFactor != null) {
            checkRange("--kafka-replication-factor", kafkaReplicationFactor, 1, external == null ? 1 : 100);
        }
        return new KafkaSettings(
                external == null ? Ports.LOOPBACK + ":" + kafkaPort : external,
                external == null,
                kafkaPartitions,
                kafkaReplicationFactor,
                kafkaRetentionDays,
                client);
    }

    LogFormat logFormat() {
        try {
            return LogFormat.parse(logFormat);
        } catch (RefusedException e) {
            throw new StartupException(LogFormat.FLAG + ": " + e.getMessage(), e);
        }
    }

    /** Like OpenTelemetry's own setting, it is the collector's address, to which the path for traces is added. */
    @Nullable
    URI traces() {
        if (otlpEndpoint == null || otlpEndpoint.isBlank()) {
            return null;
        }
        String complaint = "--otlp-endpoint must be one URL, such as http://127.0.0.1:4318.";
        try {
            List<URI> urls = Servers.parse(otlpEndpoint).urls();
            if (urls.size() > 1 || urls.get(0).getUserInfo() != null) {
                throw new StartupException(complaint);
            }
            String[] parts =
                    urls.get(0).toString().replaceFirst("/v1/traces$", "").split(":", 2);
            return URI.create(parts[0].toLowerCase(Locale.ROOT) + ":" + parts[1] + "/v1/traces");
        } catch (RefusedException e) {
            throw new StartupException(complaint, e);
        }
    }

    Settings firstSettings() {
        return new SettingsPatch(null, null, replenishAfterSeconds, null, null, null, null, null, null)
                .applyTo(Settings.DEFAULTS);
    }

    private static void checkRange(String flag, int value, int min, int max) {
        if (value < min || value > max) {
            throw new StartupException(flag + " must be from " + min + " to " + max + ", not " + value + ".");
        }
    }
}
