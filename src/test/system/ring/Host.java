package system.ring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.value.NodeName;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import system.harness.FileTree;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.Unchecked;

/**
 * A machine for corosync and Pacemaker: network, mount and process namespaces, with its own copy of each directory that
 * they use. Those on disk outlast a power cut, and no process does.
 */
final class Host {
    private static final String BOOT = """
            cd '%s'
            for memory in /run /dev/shm /var/lib/corosync /sys/fs/cgroup; do mount -t tmpfs none $memory; done
            mkdir -p log/corosync log/pacemaker pacemaker/{pengine,cores,blackbox}
            chown -R hacluster:haclient pacemaker log/pacemaker
            mount --bind etc /etc/corosync
            mount --bind log /var/log
            mount --bind pacemaker /var/lib/pacemaker
            mount --bind boot-id /proc/sys/kernel/random/boot_id
            hostname %s
            """;

    private final Sandbox sandbox;
    private final Lan lan;
    private final int number;
    private final String address;
    private Process holder;
    private long init;
    private Program agent;

    Host(Sandbox sandbox, Lan lan, int number, String address) {
        this.sandbox = sandbox;
        this.lan = lan;
        this.number = number;
        this.address = address;
        for (String folder : List.of("etc", "bin", "pacemaker/cib")) {
            Unchecked.run(() -> Files.createDirectories(path(folder)));
        }
    }

    NodeName name() {
        return new NodeName("node-" + number);
    }

    int number() {
        return number;
    }

    String address() {
        return address;
    }

    /** Its address on another network. */
    String secondAddress() {
        return address.replace(".81.", ".82.");
    }

    Path conf() {
        return path("etc/corosync.conf");
    }

    Path key() {
        return path("etc/authkey");
    }

    Path path(String relative) {
        return sandbox.root().resolve(name().value()).resolve(relative);
    }

    Host write(Path file, String text) {
        Unchecked.run(() -> Files.writeString(file, text));
        return this;
    }

    /** Puts a script ahead of the real program on this host's path. */
    Host standIn(String program, String script) {
        Path file = path("bin/" + program);
        write(file, "#!/bin/sh\n" + script);
        Unchecked.run(() -> Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x")));
        return this;
    }

    void removeStandIn(String program) {
        FileTree.delete(path("bin/" + program));
    }

    Host powerOn() {
        write(path("boot-id"), UUID.randomUUID().toString());
        holder = Lan.hold(
                List.of(
                        "unshare",
                        "--net",
                        "--mount",
                        "--uts",
                        "--ipc",
                        "--pid",
                        "--fork",
                        "--kill-child",
                        "--mount-proc"),
                BOOT.formatted(path(""), name()));
        init = holder.children().findFirst().orElseThrow().pid();
        lan.plug(init, number);
        run("ip link set lo up; ip address add " + address + "/24 dev eth0; ip address add " + secondAddress()
                + "/24 dev eth0; ip link set eth0 up");
        return this;
    }

    /** Until the next power cut. */
    Host withoutPacemaker() {
        run("mount --bind /dev/null \"$(command -v pacemakerd)\"");
        return this;
    }

    void powerOff() {
        if (isOn()) {
            Lan.release(holder);
        }
    }

    boolean isOn() {
        return holder != null && holder.isAlive();
    }

    Program startAgent(List<String> command) {
        // In a session of its own, as a service is.
        agent = sandbox.startService(
                name().value(),
                inside(Stream.concat(Stream.of("setsid"), command.stream()).toList()),
                Map.of());
        return agent;
    }

    Program agent() {
        return agent;
    }

    /** The agent alone. */
    void killAgent() {
        agent.process().children().forEach(ProcessHandle::destroyForcibly);
        agent.awaitExit();
    }

    /** Runs a shell script that has to succeed, and returns what it printed. */
    String run(String script) {
        return sandbox.run(inside(List.of("sh", "-ec", script)).toArray());
    }

    /** What a command printed, however it ended. */
    String ask(String command) {
        return run(command + " || true");
    }

    boolean runs(String program) {
        return !ask("pidof " + program).isBlank();
    }

    boolean isQuorate() {
        return ask("corosync-quorumtool -s -i").contains("Quorate:          Yes");
    }

    /** As an administrator starts it. */
    void startCorosync() {
        run("setsid -f corosync -f >>/var/log/corosync.log 2>&1");
    }

    /** What its latest corosync has logged, whoever started it. */
    String corosyncLog() {
        return FileTree.text(path("log/corosync.log")) + FileTree.text(path("data/ring/corosync.log"));
    }

    /** corosync logs every change of its quorum, so none is too short to be seen. */
    boolean hasLostQuorum() {
        String log = corosyncLog();
        int gained = log.indexOf("within the primary component");
        assertThat(gained).as("where %s's log tells of its first quorum", this).isNotNegative();
        return log.indexOf("within the non-primary component", gained) >= 0;
    }

    @Override
    public String toString() {
        return name().value();
    }

    private List<String> inside(List<String> command) {
        String searchPath = "PATH=" + path("bin") + ":" + System.getenv("PATH") + ":/usr/sbin:/sbin";
        return Stream.concat(
                        Stream.of(
                                "nsenter",
                                "--target=" + init,
                                "--net",
                                "--mount",
                                "--uts",
                                "--ipc",
                                "--pid",
                                "env",
                                searchPath),
                        command.stream())
                .toList();
    }
}
