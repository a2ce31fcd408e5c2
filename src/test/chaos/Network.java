package chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.commands.value.NodeName;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Unchecked;

/**
 * A network namespace for each node, on a bridge in this process's own, where the server listens.
 *
 * <p>The namespaces have no names. Each is held by a process that ends with this one, so none can be left behind.
 */
final class Network implements AutoCloseable {
    static final int MAX_NODES = 100;

    private static final String SUBNET = "10.74.80.";
    private static final String BRIDGE = "hub";
    private static final String NOBODY = "02:00:00:00:00:01";

    /** The server's place, or a node's. */
    record Host(String name, String address, String device, List<String> enter) {}

    /** One direction between two hosts. */
    record Link(Host from, Host to) {}

    private final Host server = new Host("the server", SUBNET + 254, BRIDGE, List.of());
    private final Map<NodeName, Host> nodes = new ConcurrentHashMap<>();
    private final List<Process> holders = new ArrayList<>();
    private final Map<Link, Integer> cuts = new HashMap<>();

    Network() {
        if (!Isolation.isInside()) {
            throw new IllegalStateException("The bridge belongs in a namespace of its own.");
        }
        ip(server, "link add name " + BRIDGE + " address 02:00:00:00:00:fe type bridge");
        bringUp(server);
    }

    /** Puts each node of the plan in a namespace. */
    Cluster.Plan carry(Cluster.Plan plan, String... agentFlags) {
        return plan.serverFlags("--host", "0.0.0.0", "--tls", "off")
                .agentRoute(url -> URI.create("http://" + server.address() + ":" + url.getPort()))
                .agentPrefix(node -> host(node).enter())
                .agentFlags(
                        node -> Stream.concat(Stream.of("--address", host(node).address()), Stream.of(agentFlags))
                                .toList());
    }

    Host server() {
        return server;
    }

    Host host(NodeName node) {
        return nodes.computeIfAbsent(node, this::add);
    }

    /** Frames go to a hardware address that nobody has, so they vanish and neither end is told. Cuts may overlap. */
    synchronized void cut(Link link) {
        if (cuts.merge(link, 1, Integer::sum) == 1) {
            ip(link.from(), "neighbour replace " + neighbour(link) + " lladdr " + NOBODY + " nud permanent");
        }
    }

    synchronized void mend(Link link) {
        if (cuts.merge(link, -1, Integer::sum) == 0) {
            ip(link.from(), "neighbour del " + neighbour(link));
        }
    }

    @Override
    public void close() {
        holders.forEach(Process::destroyForcibly);
    }

    private Host add(NodeName node) {
        // It reads from a pipe that only this process holds open.
        Process holder = Unchecked.get(new ProcessBuilder("unshare", "--net", "cat")::start);
        holders.add(holder);
        String own = namespaceOf(ProcessHandle.current());
        Await.until(node + "'s namespace", () -> !namespaceOf(holder.toHandle()).equals(own));
        Host host = new Host(
                node.value(),
                SUBNET + holders.size(),
                "eth0",
                List.of("nsenter", "--net=/proc/" + holder.pid() + "/ns/net"));
        String port = "port" + holders.size();
        ip(server, "link add name " + port + " type veth peer name eth0 netns " + holder.pid());
        ip(server, "link set dev " + port + " master " + BRIDGE + " up");
        bringUp(host);
        return host;
    }

    static String namespaceOf(ProcessHandle process) {
        return Unchecked.get(() -> Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/ns/net")))
                .toString();
    }

    private static void bringUp(Host host) {
        ip(host, "link set dev lo up");
        ip(host, "address add " + host.address() + "/24 dev " + host.device());
        ip(host, "link set dev " + host.device() + " up");
    }

    private static String neighbour(Link link) {
        return link.to().address() + " dev " + link.from().device();
    }

    private static void ip(Host host, String arguments) {
        List<String> command = Stream.concat(host.enter().stream(), Stream.of(("ip " + arguments).split(" ", -1)))
                .toList();
        Unchecked.run(() -> {
            Process ip = new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(ip.getInputStream().readAllBytes(), UTF_8);
            if (ip.waitFor() != 0) {
                throw new IllegalStateException(
                        "ip " + arguments + " failed on " + host.name() + ": " + output.strip());
            }
        });
    }
}
