package system.feed;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.admin.Admin;
import system.harness.Ports;
import system.harness.Program;
import system.harness.Sandbox;

/** A Kafka of its own, from the server's libraries, that takes only TLS with a client certificate, and then SASL. */
final class SecureBroker {
    static final String PASSWORD = "only-in-a-file-7f3a";

    private static final String PLAIN =
            "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"feed\" password=\"" + PASSWORD
                    + "\"";

    private final Sandbox sandbox;
    private final String address = Ports.LOOPBACK + ":" + Ports.free();
    private final Path certificate;
    private final Path key;
    private final Path both;
    private final Path settings;
    private Program program;

    SecureBroker(Sandbox sandbox) throws IOException {
        this.sandbox = sandbox;
        certificate = sandbox.root().resolve("certificate.pem");
        key = sandbox.root().resolve("key.pem");
        sandbox.run(
                "openssl",
                "req",
                "-x509",
                "-newkey",
                "ec",
                "-pkeyopt",
                "ec_paramgen_curve:P-256",
                "-nodes",
                "-days",
                2,
                "-subj",
                "/CN=" + Ports.LOOPBACK,
                "-addext",
                "subjectAltName=IP:" + Ports.LOOPBACK,
                "-keyout",
                key,
                "-out",
                certificate);
        both = write("both.pem", Files.readString(key) + Files.readString(certificate));
        settings = write(
                "broker.properties",
                """
                process.roles=broker,controller
                node.id=1
                controller.quorum.voters=1@%2$s
                controller.listener.names=CONTROLLER
                controller.quorum.election.timeout.ms=100
                listeners=SASL_SSL://%1$s,CONTROLLER://%2$s
                inter.broker.listener.name=SASL_SSL
                listener.security.protocol.map=SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
                log.dirs=kafka
                log.cleaner.dedupe.buffer.size=2097152
                auto.create.topics.enable=true
                num.partitions=2
                broker.heartbeat.interval.ms=500
                broker.session.timeout.ms=3000
                sasl.enabled.mechanisms=PLAIN
                sasl.mechanism.inter.broker.protocol=PLAIN
                listener.name.sasl_ssl.plain.sasl.jaas.config=%3$s user_feed="%4$s";
                listener.name.sasl_ssl.ssl.client.auth=required
                """.formatted(address, Ports.LOOPBACK + ":" + Ports.free(), PLAIN, PASSWORD) + stores());
        java("kafka.tools.StorageTool", "format", "-t", "MDEyMzQ1Njc4OWFiY2RlZg", "-c", settings.toString())
                .succeed();
    }

    void start() {
        program = java("kafka.Kafka", settings.toString());
    }

    void kill() {
        program.kill();
    }

    /** As Windows would save it. */
    Path clientFile() throws IOException {
        String text = "bootstrap.servers=" + address
                + "\nsecurity.protocol=SASL_SSL\nsasl.mechanism=PLAIN\nsasl.jaas.config=" + PLAIN + ";\n" + stores();
        return write("client.properties", "\uFEFF" + text.replace("\n", "\r\n"));
    }

    Admin admin() throws IOException {
        Properties settings = new Properties();
        settings.load(new StringReader(Files.readString(clientFile()).substring(1)));
        return Admin.create(settings);
    }

    Kcat kcat(String password) throws IOException {
        Path file = write("kcat-" + password.length() + ".conf", """
                security.protocol=SASL_SSL
                sasl.mechanism=PLAIN
                sasl.username=feed
                sasl.password=%s
                ssl.ca.location=%2$s
                ssl.certificate.location=%2$s
                ssl.key.location=%3$s
                """.formatted(password, certificate, key));
        return new Kcat(sandbox, List.of("-b", address, "-F", file.toString()));
    }

    private String stores() {
        return "ssl.keystore.type=PEM\nssl.keystore.location=" + both
                + "\nssl.truststore.type=PEM\nssl.truststore.location=" + certificate + "\n";
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(sandbox.root().resolve(name), text);
    }

    private Program java(String... arguments) {
        Path libraries = Path.of(System.getProperty("holdfast.root"), "infra/server/target/quarkus-app/lib");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                libraries + "/main/*:" + libraries + "/boot/*"));
        command.addAll(List.of(arguments));
        return sandbox.start("broker", command, Map.of());
    }
}
