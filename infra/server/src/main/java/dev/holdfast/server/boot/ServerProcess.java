package dev.holdfast.server.boot;

import static java.util.Objects.requireNonNull;

import dev.holdfast.host.process.ProcessId;
import dev.holdfast.host.startup.LogFormat;
import dev.holdfast.server.runtime.broker.EmbeddedKafka;
import dev.holdfast.server.runtime.tls.SecuritySettings;
import dev.holdfast.server.settings.KafkaSettings;
import dev.holdfast.server.settings.LaunchSettings;
import dev.holdfast.server.settings.Ports;
import dev.holdfast.server.settings.ServerInstance;
import dev.holdfast.server.support.Secrets;
import dev.holdfast.server.support.Sql;
import dev.holdfast.server.support.Ticker;
import io.quarkus.runtime.Quarkus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Checks what can be checked, starts the embedded parts, runs Quarkus, and stops them after it. */
final class ServerProcess {
    private static final Logger LOG = Logger.getLogger(ServerProcess.class);
    private static final int MISTAKE = 2;

    /** What the beans get from before Quarkus started. */
    record Settled(LaunchSettings launch, SecuritySettings security, Optional<EmbeddedKafka> kafka) {}

    private static volatile @Nullable Settled settled;
    private static volatile UnaryOperator<String> explanation = UnaryOperator.identity();

    private final ServerOptions options;
    private final DataDirectory directory;
    private volatile @Nullable EmbeddedPostgres postgres;
    private volatile Optional<EmbeddedKafka> kafka = Optional.empty();

    ServerProcess(ServerOptions options) {
        this.options = options;
        this.directory = DataDirectory.open(options.dataDir);
    }

    static Settled settled() {
        return requireNonNull(settled);
    }

    static void explainWith(UnaryOperator<String> origins) {
        explanation = origins;
    }

    static void refuse(Throwable mistake) {
        System.err.println("holdfast server: " + explanation.apply(String.valueOf(mistake.getMessage())));
        System.exit(MISTAKE);
    }

    void run() {
        System.setProperty("quarkus.log.console.json.enabled", Boolean.toString(options.logFormat() == LogFormat.JSON));
        Runtime.getRuntime().addShutdownHook(new Thread(this::stop, "holdfast-stop"));
        Ports.requireOwn(options.host);
        Ports.requireFree(options.host, options.port, "--port");
        options.security.check(options.host, options.port);
        String serverId = directory.keep("server.id", () -> UUID.randomUUID().toString());
        String adminToken = directory.keep("admin.token", Secrets::create);
        KafkaSettings brokers = options.kafka();
        if (brokers.embedded()) {
            kafka = Optional.of(EmbeddedKafka.start(directory.resolve("kafka"), options.kafkaPort));
        }
        Database database = openDatabase(brokers.embedded());
        configureQuarkus(database);
        SecuritySettings security = options.security.settle(options.host, options.port);
        security.listeners().quarkusSettings().forEach(System::setProperty);
        ServerInstance instance = ServerInstance.begin(options.port, Database.FORMAT);
        System.setProperty("quarkus.datasource.jdbc.new-connection-sql", instance.signature() + "; " + Sql.PLANNING);
        LaunchSettings launch = new LaunchSettings(
                serverId,
                instance,
                options.traces(),
                adminToken,
                options.firstSettings(),
                brokers,
                options.expectNodes,
                directory.resolve(""),
                options.recover);
        settled = new Settled(launch, security, kafka);

        Ticker.every(Duration.ofMillis(500), "watchdog", this::watch);
        // Quarkus refuses a malformed URL with an empty answer. The API makes the same check, and says why.
        System.setProperty("vertx.disableURIValidation", "true");
        Quarkus.run();
    }

    private Database openDatabase(boolean embeddedKafka) {
        Database database;
        if (options.databaseUrl == null) {
            EmbeddedPostgres started = EmbeddedPostgres.start(directory);
            postgres = started;
            database = started.database();
        } else {
            database = Database.external(
                    options.databaseUrl,
                    options.databaseUser,
                    Objects.requireNonNullElse(System.getenv("HOLDFAST_DATABASE_PASSWORD"), ""));
        }
        database.check(embeddedKafka);
        return database;
    }

    private void configureQuarkus(Database database) {
        Map.of(
                        "quarkus.http.host",
                        options.host,
                        "quarkus.http.port",
                        Integer.toString(options.port),
                        "quarkus.datasource.jdbc.url",
                        database.url(),
                        "quarkus.datasource.username",
                        database.user(),
                        "quarkus.datasource.password",
                        database.password())
                // Quarkus would otherwise expand "${" inside a password.
                .forEach((key, value) -> System.setProperty(key, value.replace("$", "$$")));
    }

    private void watch() {
        if (options.parentPid != null && ProcessId.of(options.parentPid).isEmpty()) {
            System.exit(0);
        }
        EmbeddedPostgres embedded = postgres;
        try {
            if (embedded != null) {
                embedded.revive();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void stop() {
        if (settled != null) {
            Quarkus.blockingExit();
        }
        try {
            EmbeddedPostgres embedded = postgres;
            if (embedded != null) {
                embedded.stop();
            }
        } catch (IOException e) {
            LOG.warn("Could not stop the embedded PostgreSQL", e);
        }
        kafka.ifPresent(EmbeddedKafka::stop);
        directory.close();
    }
}
