package system.ring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.ClusterClient;
import dev.holdfast.api.http.ClusterInfo;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.value.NodeName;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Program;
import system.harness.Sandbox;

/** A real server, and an agent with the ring driver on each host of a {@link Lan}. */
final class RingSite implements AutoCloseable {
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(250);

    /** It would replace the site's configuration, were it allowed to meet the other Pacemakers. */
    private static final String LEFT_OVER_CIB =
            ByHand.CIB.replace(" epoch=\"1\"", " epoch=\"9999\"").replace("site-options", "left-over");

    private final Cluster cluster;
    private final RingProxy proxy;
    private final Lan lan;
    private final URI route;
    private boolean twoLinks;

    RingSite(Map<String, String> serverEnvironment) {
        cluster = Cluster.ofNodes(0).serverEnvironment(serverEnvironment).start();
        proxy = new RingProxy(cluster.server().url());
        lan = new Lan(cluster.sandbox());
        route = lan.relay(proxy.url());
    }

    RingSite withTwoLinks() {
        twoLinks = true;
        return this;
    }

    Cluster cluster() {
        return cluster;
    }

    ClusterClient api() {
        return cluster.api().cluster();
    }

    RingProxy proxy() {
        return proxy;
    }

    Lan lan() {
        return lan;
    }

    /** A ring of one, founded on a file of the site's settings. */
    void found(String settings) {
        Host founder = hostOfTheSite();
        startAgent(founder.write(founder.conf(), settings).powerOn());
        awaitReport(founder);
        cli("cluster", "ring", "enable", "--name", ByHand.NAME).succeed();
        awaitSeat(founder);
    }

    /** It is off, and has the site's Pacemaker configuration. */
    Host hostOfTheSite() {
        Host host = lan.add();
        return host.write(host.path("pacemaker/cib/cib.xml"), ByHand.CIB);
    }

    /** It is on, and has no agent yet. */
    Host newHost() {
        Host host = lan.add();
        return host.write(host.path("pacemaker/cib/cib.xml"), LEFT_OVER_CIB).powerOn();
    }

    Host startAgent(Host host) {
        List<String> command = new ArrayList<>(Sandbox.holdfast(
                "agent",
                "--name",
                host,
                "--server",
                route + "/" + host,
                "--join",
                cluster.api().createJoinToken().token(),
                "--data-dir",
                host.path("data"),
                "--capacity",
                "1Gi",
                "--address",
                host.address(),
                "--ring"));
        if (twoLinks) {
            command.add("--ring-address=" + host.address() + "," + host.secondAddress());
        }
        host.startAgent(command);
        return host;
    }

    /** Returns the voters, oldest first. */
    List<Host> resize(int count) {
        Stream.generate(this::newHost)
                .limit(Math.max(0, count - voters().size()))
                .map(this::startAgent)
                .toList()
                .forEach(this::awaitSeat);
        while (voters().size() > count) {
            cluster.succeed(beginRemoving(voters().get(0)));
        }
        return voters();
    }

    OperationInfo beginRemoving(Host host) {
        return api().remove(host.name(), host.isOn(), List.of(), ChangeOptions.NO_WAIT);
    }

    List<Host> voters() {
        return votersIn(api().status());
    }

    private List<Host> votersIn(ClusterInfo status) {
        List<NodeName> names = status.members().stream()
                .filter(ClusterInfo.MemberInfo::voter)
                .map(ClusterInfo.MemberInfo::name)
                .toList();
        return lan.hosts().stream().filter(host -> names.contains(host.name())).toList();
    }

    /** Its latest operation for a seat, once it has one. */
    OperationInfo joinOf(Host host) {
        return await(
                        host + " to be offered a seat",
                        () -> {
                            host.agent().requireAlive();
                            return cluster.api().operations(null).stream()
                                    .filter(operation -> operation.kind() == OperationKind.JOIN
                                            && host.toString().equals(operation.target()))
                                    .reduce((earlier, later) -> later);
                        },
                        Optional::isPresent)
                .orElseThrow();
    }

    OperationInfo awaitSeat(Host host) {
        return cluster.succeed(joinOf(host));
    }

    void awaitReport(Host host) {
        Await.until(host + " to report", () -> {
            host.agent().requireAlive();
            return proxy.hasReported(host)
                    && cluster.api().nodes().stream()
                            .anyMatch(node -> node.name().equals(host.name()) && node.reachable());
        });
    }

    /** Cuts its power, and waits until the server and the ring know. */
    void lose(Host host) {
        host.powerOff();
        await(host + " to be missed", () -> cluster.api().node(host.name()), node -> !node.reachable());
    }

    ClusterInfo awaitStatus(String what, Predicate<ClusterInfo> holds) {
        return await(what, api()::status, holds);
    }

    /** The differences from the record, on every voter that is on. */
    List<String> inspect(Function<Inspection, List<String>> part) {
        ClusterInfo status = api().status();
        return votersIn(status).stream()
                .filter(Host::isOn)
                .flatMap(host -> part.apply(new Inspection(status, host)).stream())
                .toList();
    }

    /** Files and running rings have to be right as soon as an operation has succeeded, and no voter may ever have lost quorum. */
    void assertRingOf(List<Host> hosts) {
        assertThat(voters()).containsExactlyInAnyOrderElementsOf(hosts);
        assertThat(inspect(Inspection::ofCorosync)).isEmpty();
        assertThat(hosts)
                .filteredOn(Host::isOn)
                .as("voters that have lost quorum")
                .noneMatch(Host::hasLostQuorum);
        ClusterInfo status = awaitStatus("no drift", now -> now.drift().isEmpty() && now.quorate());
        assertThat(status.expectedVotes()).isEqualTo(hosts.size());
        assertThat(status.twoNode()).isEqualTo(hosts.size() == 2);
    }

    void assertRingAndPacemakerOf(List<Host> hosts) {
        assertRingOf(hosts);
        awaitNoDifference(Inspection::ofPacemaker);
    }

    void awaitNoDifference(Function<Inspection, List<String>> part) {
        await("the voters to match the record", () -> inspect(part), List::isEmpty);
    }

    private static <T> T await(String what, Supplier<T> look, Predicate<? super T> willDo) {
        return Await.until(what, Await.PATIENCE, BETWEEN_LOOKS, look, willDo);
    }

    static void assertWiped(Host host) {
        assertThat(host.conf()).doesNotExist();
        assertThat(host.key()).doesNotExist();
        assertThat(Stream.of("corosync", "pacemakerd"))
                .as("daemons on %s", host)
                .noneMatch(host::runs);
    }

    /** The events of one type, named as in {@code ring.founded}. */
    List<EventInfo> events(String type) {
        return cluster.api().events(null).stream()
                .filter(event -> event.type().startsWith("dev.holdfast." + type + ".v"))
                .toList();
    }

    Program cli(Object... arguments) {
        return cluster.sandbox()
                .start(
                        "cli-" + System.nanoTime(),
                        Sandbox.holdfast(arguments),
                        Map.of(
                                "HOLDFAST_URL",
                                cluster.server().url().toString(),
                                "HOLDFAST_TOKEN",
                                cluster.server().token()));
    }

    @Override
    public void close() {
        lan.close();
        proxy.close();
        cluster.close();
    }
}
