package system.ring;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import system.harness.Await;

/** A ring that an administrator keeps, with corosync's and Pacemaker's own tools. A host's number is its node ID. */
final class ByHand {
    static final String NAME = "site";

    /** Real-time scheduling would starve the other programs of a small machine. */
    static final String USUAL_TIMING = """
            # Ask the storage team before changing this.
            totem {
            \tversion: 2
            }
            system {
            \tsched_rr: no
            \tpriority: max
            \tmove_to_root_cgroup: no
            }
            logging {
            \tto_syslog: no
            }
            """;

    /** Links come up, and a silent node is given up, in a third of the usual time. */
    static final String QUICK_TIMING = USUAL_TIMING.replace("\tversion: 2\n", """
            \tversion: 2
            \ttoken: 1000
            \ttoken_coefficient: 0
            \tinterface {
            \t\tlinknumber: 0
            \t\tknet_ping_interval: 200
            \t\tknet_ping_timeout: 1000
            \t\tknet_pong_count: 1
            \t}
            """);

    /** A first node waits 20 s for a controller unless it is told otherwise, and these hosts cannot be fenced. */
    static final String CIB = """
            <cib admin_epoch="0" epoch="1" num_updates="0" validate-with="pacemaker-3.0"><configuration>
            <crm_config><cluster_property_set id="site-options">
            <nvpair id="deadtime" name="dc-deadtime" value="2s"/><nvpair id="fencing" name="stonith-enabled" value="false"/>
            </cluster_property_set></crm_config>
            <nodes/><resources/><constraints/></configuration><status/></cib>
            """;

    private final String settings;
    private final String key = "%0256x".formatted(new Random().nextLong());
    private int configVersion;

    ByHand(String settings) {
        this.settings = settings;
    }

    /** Writes the next version, which lists {@code listed}, on {@code hosts}. */
    void write(List<Host> listed, List<Host> hosts) {
        String text = settings.replace(
                        "\tversion: 2\n",
                        "\tversion: 2\n\tcluster_name: %s\n\tconfig_version: %d\n\tsecauth: on\n"
                                .formatted(NAME, ++configVersion))
                + "quorum {\n\tprovider: corosync_votequorum\n}\n"
                + listed.stream()
                        .map(host -> "\tnode {\n\t\tname: %s\n\t\tnodeid: %d\n\t\tring0_addr: %s\n\t}\n"
                                .formatted(host, host.number(), host.address()))
                        .collect(Collectors.joining("", "nodelist {\n", "}\n"));
        hosts.forEach(host -> host.write(host.conf(), text).write(host.key(), key));
    }

    /** Starts {@code running} as a ring that lists {@code listed}. */
    void start(List<Host> listed, List<Host> running) {
        write(listed, running);
        running.forEach(Host::startCorosync);
        running.forEach(host -> awaitVotes(host, running.size()));
    }

    static void startPacemaker(List<Host> hosts) {
        hosts.forEach(host -> host.run("setsid -f pacemakerd >/dev/null 2>&1"));
        hosts.forEach(host -> await(
                host, "crm_mon --output-as=xml", "name=\"" + host + "\" id=\"" + host.number() + "\" online=\"true\""));
    }

    void add(List<Host> voters, Host newcomer) {
        List<Host> all = Stream.concat(voters.stream(), Stream.of(newcomer)).toList();
        write(all, all);
        voters.get(0).run("corosync-cfgtool -R");
        newcomer.startCorosync();
        awaitVotes(newcomer, all.size());
        startPacemaker(List.of(newcomer));
    }

    void remove(List<Host> staying, Host leaver) {
        leaver.run("pacemakerd --shutdown");
        Await.until("Pacemaker to stop", () -> !leaver.runs("pacemakerd"));
        write(staying, staying);
        staying.get(0).run("corosync-cfgtool -R");
        staying.forEach(host -> awaitVotes(host, staying.size()));
        leaver.run("corosync-cfgtool -H --force; rm /etc/corosync/corosync.conf /etc/corosync/authkey");
        staying.get(0).run("crm_node --force --remove " + leaver);
    }

    static void awaitVotes(Host host, int votes) {
        await(host, "corosync-quorumtool -s -i", "Total votes:      " + votes + "\n");
    }

    private static void await(Host host, String command, String expected) {
        Await.until(
                host + " to show " + expected,
                Await.PATIENCE,
                Duration.ofMillis(200),
                () -> host.ask(command),
                answer -> answer.contains(expected));
    }
}
