package system.ring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import system.harness.Sandbox;
import system.harness.Unchecked;

/**
 * A bridge in a network namespace of its own, so that the machine's network is never changed. A server on this process's
 * loopback is reached from there through a Unix socket.
 */
public final class Lan implements AutoCloseable {
    public static final String NEEDS =
            "A ring needs root, the right to make namespaces, and the packages of 'scripts/packages --tests'.";

    private static final String SUBNET = "10.74.81.";
    private static final String GATEWAY = SUBNET + 254;

    private final Sandbox sandbox;
    private final Process hub;
    private final List<Host> hosts = new ArrayList<>();
    private int ports;

    Lan(Sandbox sandbox) {
        this.sandbox = sandbox;
        hub = hold(
                List.of("unshare", "--net"),
                "ip link add name hub address 02:00:00:00:00:fe type bridge\nip address add " + GATEWAY
                        + "/24 dev hub\nip link set hub up");
    }

    public static boolean isPossible() {
        String trial =
                "test $(id -u) = 0 && command -v socat && command -v corosync && command -v pacemakerd && command -v crm_mon"
                        + " && unshare --net --mount --uts --ipc --pid --fork --mount-proc ip link add name trial type bridge";
        return Unchecked.get(() -> withSystemPath(List.of("sh", "-c", trial))
                        .redirectOutput(Redirect.DISCARD)
                        .redirectError(Redirect.DISCARD)
                        .start()
                        .waitFor())
                == 0;
    }

    /** Runs the script in new namespaces, and keeps them until its standard input closes, which it does with this process. */
    static Process hold(List<String> unshare, String script) {
        List<String> command = new ArrayList<>(unshare);
        command.addAll(List.of("bash", "-ec", script + "\necho ready\nread -r"));
        Process holder = Unchecked.get(withSystemPath(command).redirectErrorStream(true)::start);
        assertThat(Unchecked.get(() -> holder.inputReader(UTF_8).readLine())).isEqualTo("ready");
        return holder;
    }

    static void release(Process holder) {
        Unchecked.run(() -> {
            holder.getOutputStream().close();
            holder.waitFor();
        });
    }

    /** The URL under which hosts reach that server. */
    URI relay(URI server) {
        Path socket = sandbox.root().resolve("relay.socket");
        sandbox.start(List.of(
                "socat", "UNIX-LISTEN:" + socket + ",fork,backlog=128", "TCP:" + server.getAuthority() + ",nodelay"));
        sandbox.start(List.of(
                "nsenter",
                "--net",
                "--target=" + hub.pid(),
                "socat",
                "TCP-LISTEN:7480,fork,nodelay,backlog=128",
                "UNIX-CONNECT:" + socket));
        return URI.create("http://" + GATEWAY + ":7480");
    }

    /** The hosts are named {@code node-1} and so on. It is off. */
    Host add() {
        int number = hosts.size() + 1;
        Host host = new Host(sandbox, this, number, SUBNET + number);
        hosts.add(host);
        return host;
    }

    List<Host> hosts() {
        return List.copyOf(hosts);
    }

    /** Gives the namespace of that process an {@code eth0}. Its hardware address outlasts a reboot. */
    void plug(long pid, int number) {
        String port = "port" + ++ports;
        sandbox.run(
                "nsenter",
                "--net",
                "--target=" + hub.pid(),
                "sh",
                "-ec",
                "ip link add name %s type veth peer name eth0 address 02:00:00:00:00:%02x netns %d; ip link set %s master hub up"
                        .formatted(port, number, pid, port));
    }

    @Override
    public void close() {
        hosts.forEach(Host::powerOff);
        release(hub);
    }

    private static ProcessBuilder withSystemPath(List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().merge("PATH", "/usr/sbin:/sbin", (path, more) -> path + ":" + more);
        return builder;
    }
}
