package system.harness;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.client.HoldfastClient;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A {@code holdfast server}, which keeps its directory and ports from one start to the next. */
public final class Server {
    /** Flags that name a broker where none listens. */
    public static final List<String> NO_KAFKA = List.of("--kafka-bootstrap", Ports.LOOPBACK + ":" + Ports.free());

    private static final int PORT_LINE = 3;

    private final Sandbox sandbox;
    private final String name;
    private final List<String> flags;
    private final Map<String, String> environment;
    private final int port = Ports.free();
    private final int kafkaPort = Ports.free();
    private volatile Program program;
    private HoldfastClient client;
    private String launcher = Sandbox.holdfast().get(0);

    public Server(Sandbox sandbox, String name, List<String> flags, Map<String, String> environment) {
        this.sandbox = sandbox;
        this.name = name;
        this.flags = List.copyOf(flags);
        this.environment = new HashMap<>(environment);
        // A test's server is gone before the optimising compiler pays off, and starts in half the time without it.
        // UpIT has the same classes verified.
        this.environment.putIfAbsent(
                "HOLDFAST_JAVA_OPTS",
                "-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote");
    }

    /** Starts it on a database that was restored or lost, and waits until it says that a recovery is pending. */
    public void startForRecovery(String... more) {
        launch(List.of(more));
        Await.until(name + " to wait for a recovery", () -> {
            program.requireAlive();
            return http().get("/q/health/ready").body().contains("recoveryPending");
        });
    }

    /** Starts it unless it is running, and waits until the API answers. The embedded Kafka may take longer. */
    public void start() {
        if (!isRunning()) {
            launch(List.of());
        }
        Await.until(name + " to answer", () -> {
            program.requireAlive();
            return !token().isEmpty() && http().get("/v1/settings").status() == 200;
        });
    }

    public void awaitReady() {
        Await.until(name + " to be ready", () -> {
            program.requireAlive();
            PlainHttp.Answer answer = http().get("/q/health/ready");
            // The server itself waits only so long for its Kafka.
            return answer.status() == 200
                    && answer.json().findValues("kafka").stream().allMatch(JsonNode::asBoolean);
        });
    }

    /** From its next start on. */
    public void runWith(String otherLauncher) {
        launcher = otherLauncher;
    }

    public void kill() {
        program.kill();
    }

    public void stop() {
        program.terminate();
    }

    public boolean isRunning() {
        return program != null && program.isAlive();
    }

    public Pid process() {
        return program.pid().orElseThrow();
    }

    /** The embedded Kafka, if it is running. */
    public Optional<Pid> broker() {
        return program.process()
                .children()
                .flatMap(child -> Pid.of(child.pid()).stream())
                .filter(child -> child.program().equals("java"))
                .findFirst();
    }

    /** With the embedded Kafka's. */
    public long peakResidentBytes() {
        return process().peakResidentBytes()
                + broker().map(Pid::peakResidentBytes).orElse(0L);
    }

    /** The postmaster of the embedded PostgreSQL, if it is running. */
    public Optional<Pid> postgres() {
        return Pid.in(postmasterFile()).filter(pid -> pid.worksIn(directory()));
    }

    public Database database() {
        List<String> lines = Await.until(
                "PostgreSQL's port",
                () -> FileTree.text(postmasterFile()).lines().toList(),
                all -> all.size() > PORT_LINE);
        return new Database(Integer.parseInt(lines.get(PORT_LINE).strip()), "postgres", line("postgres.password"));
    }

    public Path directory() {
        return sandbox.root().resolve(name);
    }

    public URI url() {
        return URI.create("http://" + Ports.LOOPBACK + ":" + port);
    }

    public String kafkaAddress() {
        if (flags.containsAll(NO_KAFKA)) {
            throw new IllegalStateException("This server has no Kafka. Plan its cluster withKafka().");
        }
        return Ports.LOOPBACK + ":" + kafkaPort;
    }

    public String token() {
        return line("admin.token");
    }

    public synchronized HoldfastClient api() {
        if (client == null) {
            client = new HoldfastClient(url(), token());
        }
        return client;
    }

    public PlainHttp http() {
        return new PlainHttp(url(), Map.of()).as(token());
    }

    /** Starts it without waiting for anything. */
    public void launch(List<String> more) {
        List<String> command = new ArrayList<>(
                Sandbox.holdfast("server", "--data-dir", directory(), "--port", port, "--kafka-port", kafkaPort));
        command.set(0, launcher);
        command.addAll(flags);
        command.addAll(more);
        program = sandbox.startService(name, command, environment);
    }

    private Path postmasterFile() {
        return directory().resolve("postgres/postmaster.pid");
    }

    private String line(String file) {
        return FileTree.text(directory().resolve(file)).strip();
    }
}
