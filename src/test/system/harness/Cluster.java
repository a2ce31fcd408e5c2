package system.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.client.Servers;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.Problem;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.cluster.SettingsPatch;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** A real server and real agents, in a sandbox. Nothing restarts a process but the test, and the product itself. */
public final class Cluster implements AutoCloseable {
    public static final ChangeOptions WAIT = ChangeOptions.waiting(Await.PATIENCE);

    private final Sandbox sandbox = new Sandbox();
    private final Plan plan;
    private final Server server;
    private final List<String> serverFlags;
    private final List<Server> servers = new ArrayList<>();
    private Server broker;
    private HoldfastClient failingOver;
    private final List<Node> nodes = new ArrayList<>();
    private final Optional<AgentProxy> proxy;

    /** What a cluster is to be like. */
    public static final class Plan {
        private final int nodeCount;
        private boolean proxied;
        private boolean kafka;
        private String launcher = Sandbox.holdfast().get(0);
        private int serverCount = 1;
        private Size capacity = Size.gibibytes(20);
        private List<String> serverFlags = List.of();
        private Map<String, String> serverEnvironment = Map.of();
        private Function<NodeName, List<String>> agentFlags = node -> List.of();
        private Function<NodeName, List<String>> agentPrefix = node -> List.of();
        private UnaryOperator<URI> route = url -> url;

        private Plan(int nodeCount) {
            this.nodeCount = nodeCount;
        }

        /** Puts an {@link AgentProxy} between the agents and the server. */
        public Plan proxied() {
            proxied = true;
            return this;
        }

        /** Runs the embedded Kafka, which nearly doubles the cost of a start. Otherwise the broker is down. */
        public Plan withKafka() {
            kafka = true;
            return this;
        }

        /** They share the first one's PostgreSQL, which outlives it. Kafka, if any, is then in a process of its own. */
        public Plan servers(int count) {
            serverCount = count;
            return this;
        }

        /** Starts the server and the agents with the launcher of another checkout. */
        public Plan launcher(Path other) {
            launcher = other.toString();
            return this;
        }

        /** With null, each disk offers what it has. */
        public Plan capacity(Size perNode) {
            capacity = perNode;
            return this;
        }

        public Plan serverFlags(String... flags) {
            serverFlags = List.of(flags);
            return this;
        }

        public Plan serverEnvironment(Map<String, String> variables) {
            serverEnvironment = variables;
            return this;
        }

        /** Asked once for each node, so a restarted agent has the same flags. */
        public Plan agentFlags(Function<NodeName, List<String>> flags) {
            agentFlags = flags;
            return this;
        }

        /** A command that has to {@code exec} the agent, such as {@code nsenter}. */
        public Plan agentPrefix(Function<NodeName, List<String>> prefix) {
            agentPrefix = prefix;
            return this;
        }

        /** For agents that reach the server under another address than the test does. */
        public Plan agentRoute(UnaryOperator<URI> rewrite) {
            route = rewrite;
            return this;
        }

        /** Returns once every node can take replicas. */
        public Cluster start() {
            Cluster cluster = new Cluster(this);
            try {
                cluster.boot();
                return cluster;
            } catch (RuntimeException | AssertionError e) {
                cluster.sandbox.printLogTails(System.err);
                cluster.close();
                throw e;
            }
        }
    }

    /** The nodes are named {@code node-1} and so on. */
    public static Plan ofNodes(int count) {
        return new Plan(count);
    }

    private Cluster(Plan plan) {
        this.plan = plan;
        List<String> flags = new ArrayList<>(plan.serverFlags);
        if (!plan.kafka) {
            flags.addAll(Server.NO_KAFKA);
        } else if (plan.serverCount > 1) {
            broker = new Server(sandbox, "broker", List.of(), Map.of());
            flags.addAll(List.of("--kafka-bootstrap", broker.kafkaAddress()));
        }
        serverFlags = flags;
        server = new Server(sandbox, "server", flags, plan.serverEnvironment);
        server.runWith(plan.launcher);
        proxy = plan.proxied ? Optional.of(new AgentProxy(server.url())) : Optional.empty();
    }

    private void boot() {
        if (broker != null) {
            broker.start();
        }
        server.start();
        servers.add(server);
        while (servers.size() < plan.serverCount) {
            Map<String, String> environment = new HashMap<>(plan.serverEnvironment);
            environment.put("HOLDFAST_DATABASE_URL", server.database().url());
            environment.put("HOLDFAST_DATABASE_PASSWORD", server.database().password());
            servers.add(new Server(sandbox, "server-" + (servers.size() + 1), serverFlags, environment));
            failingOver = new HoldfastClient(Servers.parse(urls()), server.token());
        }
        Unchecked.run(
                () -> Files.writeString(joinFile(), api().createJoinToken().token()));
        for (int number = 1; number <= plan.nodeCount; number++) {
            nodes.add(newNode(new NodeName("node-" + number), List.of()));
        }
        revive();
    }

    /** Starts one more node, with the next number, and returns once it is reachable. */
    public Node join(String... flags) {
        Node node = newNode(new NodeName("node-" + (nodes.size() + 1)), List.of(flags));
        nodes.add(node);
        node.start();
        Await.until(node + " to join", () -> {
            node.requireRunning();
            return api().nodes().stream().anyMatch(info -> info.name().equals(node.name()) && info.reachable());
        });
        return node;
    }

    /** For a node that the test has removed, so that it is not started again. */
    public void forget(Node node) {
        node.powerOff();
        nodes.remove(node);
    }

    private Node newNode(NodeName name, List<String> flags) {
        URI url = plan.route.apply(proxy.map(between -> between.urlFor(name)).orElse(server.url()));
        List<String> command = new ArrayList<>(plan.agentPrefix.apply(name));
        command.addAll(Sandbox.holdfast(
                "agent", "--name", name, "--server", servers.size() > 1 ? urls() : url, "--join-file", joinFile()));
        command.set(command.indexOf(Sandbox.holdfast().get(0)), plan.launcher);
        command.addAll(
                List.of("--data-dir", sandbox.root().resolve(name.value()).toString()));
        if (plan.capacity != null) {
            command.addAll(List.of("--capacity", Long.toString(plan.capacity.bytes())));
        }
        command.addAll(plan.agentFlags.apply(name));
        command.addAll(flags);
        return new Node(sandbox, name, command);
    }

    private Path joinFile() {
        return sandbox.root().resolve("join.token");
    }

    /** Runs the command line against this cluster, and returns when it has ended. */
    public Program cli(Object... arguments) {
        return cliWithin(Await.PATIENCE, arguments);
    }

    /** For a command that waits for many operations in turn. */
    public Program cliWithin(Duration patience, Object... arguments) {
        Program program = sandbox.start(
                "cli-" + System.nanoTime(),
                Sandbox.holdfast(arguments),
                Map.of("HOLDFAST_URL", urls(), "HOLDFAST_TOKEN", server.token()));
        program.awaitExit(patience);
        return program;
    }

    /** Ends every fault: lets the proxy pass everything, thaws what is frozen and starts what is dead. */
    public void revive() {
        sandbox.processes().stream().filter(Pid::isFrozen).forEach(Pid::thaw);
        servers.forEach(Server::start);
        proxy.ifPresent(AgentProxy::releaseAll);
        nodes.forEach(Node::start);
        Await.until("every node to be reachable", () -> {
            nodes.forEach(Node::requireRunning);
            return api().nodes().stream().filter(NodeInfo::reachable).count() == nodes.size();
        });
    }

    public Sandbox sandbox() {
        return sandbox;
    }

    public Server server() {
        return server;
    }

    public HoldfastClient api() {
        return failingOver == null ? server.api() : failingOver;
    }

    public List<Server> servers() {
        return List.copyOf(servers);
    }

    /** Where the cluster's Kafka is. */
    public String kafkaAddress() {
        return (broker == null ? server : broker).kafkaAddress();
    }

    /** The server that has claimed the processor, once one has. */
    public Server holderOf(String processor) {
        return Await.present(
                "a claim on " + processor,
                () -> server
                        .database()
                        .column(
                                "select name from servers join processor_tokens on owner = run where not evicted and processor = '"
                                        + processor + "'")
                        .stream()
                        .flatMap(name -> servers.stream()
                                .filter(each -> name.endsWith(":" + each.url().getPort())))
                        .findFirst());
    }

    private String urls() {
        return servers.stream().map(each -> each.url().toString()).collect(Collectors.joining(","));
    }

    public AgentProxy proxy() {
        return proxy.orElseThrow();
    }

    public List<Node> nodes() {
        return List.copyOf(nodes);
    }

    /** Counted from 1, like the names. */
    public Node node(int number) {
        return nodes.get(number - 1);
    }

    public Node node(NodeName name) {
        return nodes.stream()
                .filter(node -> node.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** A handle on the name, whether or not a volume has it yet. */
    public Volume volume(String name) {
        return new Volume(this, new VolumeName(name));
    }

    public Volume createVolume(String name, Size size, int replicaCount) {
        Volume volume = volume(name);
        succeed(volume.beginCreate(size, replicaCount));
        return volume;
    }

    public NodeInfo info(Node node) {
        return api().node(node.name());
    }

    public NodeInfo.DifferenceInfo awaitDifference(Node node, String kind) {
        return Await.present(
                kind + " on " + node,
                () -> info(node).differences().stream()
                        .filter(difference -> difference.kind().equals(kind))
                        .findFirst());
    }

    public void awaitReachable(Node node, boolean reachable) {
        Await.until(node + " to have reachable=" + reachable, () -> info(node).reachable() == reachable);
    }

    /** The code of the refusal that the request has to meet. */
    public static String refusalOf(Runnable request) {
        return problemOf(request).code();
    }

    public static Problem problemOf(Runnable request) {
        try {
            request.run();
        } catch (ProblemException e) {
            return e.problem();
        }
        throw new AssertionError("The request was not refused.");
    }

    /** Changes one of the settings. */
    public void set(String setting, int value) {
        succeed(api().changeSettings(Json.MAPPER.convertValue(Map.of(setting, value), SettingsPatch.class), WAIT));
    }

    /** Waits for the operation to end, through restarts of the server. */
    public OperationInfo awaitEnd(OperationInfo operation) {
        return operation.state() != OperationState.RUNNING
                ? operation
                : Await.until(
                        "the end of " + operation.id(),
                        () -> api().operation(operation.id(), Duration.ofSeconds(5)),
                        current -> current.state() != OperationState.RUNNING);
    }

    public OperationInfo succeed(OperationInfo operation) {
        OperationInfo ended = awaitEnd(operation);
        assertThat(ended.state()).as("%s", ended).isEqualTo(OperationState.SUCCEEDED);
        return ended;
    }

    /** Waits until no operation runs and the nodes hold exactly what the volumes account for. */
    public void awaitNoLeaks() {
        Await.until("nothing to be left over", () -> Leaks.in(this), List::isEmpty);
    }

    /** The running operations, the latest events and the end of each log. */
    public void printDiagnosis(PrintStream out) {
        try {
            api().operations(null).stream()
                    .filter(operation -> operation.state() == OperationState.RUNNING)
                    .forEach(out::println);
            List<EventInfo> events = api().events(null);
            events.subList(Math.max(0, events.size() - 60), events.size())
                    .forEach(event -> out.println(
                            event.position() + " " + event.time() + " " + event.type() + " " + event.data()));
        } catch (UncheckedIOException | ProblemException e) {
            out.println("The server cannot tell: " + e.getMessage());
        }
        sandbox.printLogTails(out);
    }

    @Override
    public void close() {
        proxy.ifPresent(AgentProxy::close);
        sandbox.close();
    }
}
