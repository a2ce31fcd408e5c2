package dev.holdfast.server.runtime.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.host.file.DurableFile;
import dev.holdfast.host.process.DaemonThreads;
import dev.holdfast.server.settings.Ports;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.logging.ConsoleHandler;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.server.common.Feature;
import org.apache.kafka.server.common.MetadataVersion;
import org.jspecify.annotations.Nullable;

/** The program of a {@link BrokerProcess}: a one-node Kafka on loopback. It prints {@link #READY}, and a line for each error. */
public final class BrokerMain {
    static final String READY = "ready";
    static final int FAILED = 1;

    private static final int NODE_ID = 1;
    private static final String CONTROLLER = "CONTROLLER";

    private BrokerMain() {}

    /** Takes the directory and the port. */
    public static void main(String... args) {
        printErrors();
        DaemonThreads.executor("server-watch").execute(BrokerMain::endWithTheServer);
        try {
            Path directory = Path.of(args[0]);
            if (!Files.exists(directory.resolve("__cluster_metadata-0"))) {
                format(directory);
            }
            KafkaRaftServer server = new KafkaRaftServer(
                    KafkaConfig.fromProps(settings(directory, Integer.parseInt(args[1])), false), Time.SYSTEM);
            server.startup();
            Runtime.getRuntime().addShutdownHook(new Thread(server::shutdown));
            System.out.println(READY);
            server.awaitShutdown();
        } catch (Throwable e) {
            System.out.println(line("It did not start", e));
            Runtime.getRuntime().halt(FAILED);
        }
    }

    /** Standard input closes however the server ends. Every record is flushed already, and the next server needs the port. */
    private static void endWithTheServer() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            System.out.println(line("The server is out of reach", e));
        }
        Runtime.getRuntime().halt(0);
    }

    private static void printErrors() {
        Logger root = Logger.getLogger("");
        Stream.of(root.getHandlers()).forEach(root::removeHandler);
        Handler console = new ConsoleHandler();
        console.setFormatter(new Formatter() {
            @Override
            public String format(LogRecord record) {
                return line(record.getMessage(), record.getThrown()) + "\n";
            }
        });
        root.addHandler(console);
        root.setLevel(Level.SEVERE);
    }

    private static String line(String message, @Nullable Throwable failure) {
        if (failure != null && failure.getCause() != null) {
            return line(message, failure.getCause());
        }
        return (failure == null ? message : message + ": " + failure).replaceAll("\\s+", " ");
    }

    /** The broker has never run here, so whatever an earlier attempt left may be torn. Kafka itself syncs only some of it. */
    private static void format(Path directory) throws Exception {
        Files.deleteIfExists(directory.resolve("meta.properties"));
        new org.apache.kafka.metadata.storage.Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                .setNodeId(NODE_ID)
                .setClusterId(Uuid.randomUuid().toString())
                .setDirectories(List.of(directory.toString()))
                .setMetadataLogDirectory(directory.toString())
                .setControllerListenerName(CONTROLLER)
                .setSupportedFeatures(Feature.PRODUCTION_FEATURES)
                .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                .run();
        try (Stream<Path> made = Files.walk(directory)) {
            for (Path path : made.toList()) {
                DurableFile.sync(path);
            }
        }
    }

    private static Properties settings(Path directory, int port) {
        String broker = "PLAINTEXT://" + Ports.LOOPBACK + ":" + port;
        String controller = Ports.LOOPBACK + ":" + Ports.free();
        Properties settings = new Properties();
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", Integer.toString(NODE_ID));
        settings.put("controller.quorum.voters", NODE_ID + "@" + controller);
        settings.put("controller.listener.names", CONTROLLER);
        settings.put("listeners", broker + "," + CONTROLLER + "://" + controller);
        settings.put("advertised.listeners", broker);
        settings.put("log.dirs", directory.toString());
        // The publisher moves on once the broker acknowledges, and there is no second broker to hold a copy.
        settings.put("log.flush.interval.messages", "1");
        settings.put("auto.create.topics.enable", "false");
        settings.put("offsets.topic.replication.factor", "1");
        settings.put("offsets.topic.num.partitions", "1");
        settings.put("transaction.state.log.replication.factor", "1");
        settings.put("transaction.state.log.min.isr", "1");
        settings.put("group.initial.rebalance.delay.ms", "0");
        // After a kill -9 the broker cannot register again until its old session has run out.
        settings.put("broker.heartbeat.interval.ms", "500");
        settings.put("broker.session.timeout.ms", "3000");
        settings.put("controller.quorum.election.timeout.ms", "100");
        // The defaults are sized for a broker with a machine to itself.
        settings.put("log.cleaner.dedupe.buffer.size", Integer.toString(2 << 20));
        settings.put("num.network.threads", "1");
        settings.put("num.io.threads", "2");
        settings.put("background.threads", "2");
        return settings;
    }
}
