package benchmark;

import dev.holdfast.api.http.AttachRequest;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.NbdClient;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.Volume;

/** An attach, from the request until a client has read a block, beside starting the three processes of 0.3.0 by hand on replicas that are already served. */
final class AttachTime {
    private static final int WARM_UP = 20;
    private static final int ROUNDS = 21;
    private static final int REPLICAS = 3;

    private final Cluster cluster;
    private final Sandbox sandbox;

    AttachTime(Cluster cluster) {
        this.cluster = cluster;
        this.sandbox = cluster.sandbox();
    }

    void measure(Report report) {
        Volume volume = cluster.createVolume("attach", Size.gibibytes(1), REPLICAS);
        List<Program> servers = new ArrayList<>();
        IntStream.range(0, REPLICAS).forEach(index -> servers.add(serveReplica(index)));
        Samples ours = new Samples();
        Samples byHand = new Samples();
        for (int round = -WARM_UP; round < ROUNDS; round++) {
            (round < 0 ? new Samples() : ours).time(() -> {
                cluster.succeed(cluster.api()
                        .attach(volume.name(), new AttachRequest(cluster.node(1).name(), null), Cluster.WAIT));
                readFrom(volume.uri());
            });
            volume.detach();
            List<Program> started = new ArrayList<>();
            (round < 0 ? new Samples() : byHand).time(() -> startByHand(started));
            started.forEach(Program::kill);
            Stream.of("engine", "frontend", "gate").map(this::socket).forEach(FileTree::delete);
        }
        servers.forEach(Program::kill);
        volume.delete();
        report.atMost("attach / by hand", ours.median() / byHand.median(), 3, "x", ours + " / " + byHand);
    }

    /** On a Unix socket, since the daemon's own TCP listener would slow the baseline with Nagle's algorithm. */
    private Program serveReplica(int index) {
        String name = "replica-" + index;
        Path file = sandbox.root().resolve(name + ".qcow2");
        sandbox.run("qemu-img", "create", "-f", "qcow2", file, "1G");
        return start(
                name,
                daemon(
                        "driver=qcow2,file.driver=file,file.filename=" + file,
                        "addr.type=unix,addr.path=" + socket(name)));
    }

    private void startByHand(List<Program> started) throws IOException {
        StringBuilder quorum = new StringBuilder(
                "driver=raw,file.driver=quorum,file.read-pattern=fifo,file.vote-threshold=" + REPLICAS);
        for (int i = 0; i < REPLICAS; i++) {
            quorum.append(",@.driver=nbd,@.export=top,@.server.type=unix,@.server.path="
                            .replace("@", "file.children." + i))
                    .append(socket("replica-" + i));
        }
        started.add(start("engine", daemon(quorum.toString(), "addr.type=unix,addr.path=" + socket("engine"))));
        started.add(start(
                "frontend",
                daemon(
                        "driver=nbd,export=top,server.type=unix,server.path=" + socket("engine"),
                        "addr.type=unix,addr.path=" + socket("frontend"))));
        started.add(start(
                "gate",
                List.of(
                        "nbdkit",
                        "--foreground",
                        "--unix",
                        socket("gate").toString(),
                        "--filter=retry-request",
                        "nbd",
                        "socket=" + socket("frontend"),
                        "export=top")));
        readFrom("nbd+unix:///top?socket=" + socket("gate"));
    }

    /** Looks every millisecond, so that waiting adds next to nothing to the baseline. */
    private Program start(String name, List<String> command) {
        Program program = sandbox.start(name, command, Map.of());
        while (!listens(socket(name))) {
            program.requireAlive();
            LockSupport.parkNanos(1_000_000);
        }
        return program;
    }

    private static boolean listens(Path socket) {
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            return channel.isConnected();
        } catch (IOException e) {
            return false;
        }
    }

    private static List<String> daemon(String node, String listen) {
        return List.of(
                "qemu-storage-daemon",
                "--blockdev",
                node + ",node-name=top",
                "--nbd-server",
                listen,
                "--export",
                "type=nbd,id=top,node-name=top,writable=on");
    }

    private Path socket(String name) {
        return sandbox.root().resolve(name + ".sock");
    }

    static void readFrom(String uri) throws IOException {
        try (NbdClient client = NbdClient.open(uri)) {
            client.read(0, 4096);
        }
    }
}
