package system.harness;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/**
 * A mount namespace with a {@code zfs-fuse} of its own, and a pool named {@code tank} in a file. Its socket, lock and list
 * of pools are private too, so it meets no other ZFS on the machine.
 */
public final class ZfsHost implements AutoCloseable {
    private static final String PRIVATE =
            "for d in /run /var/lib/zfs /etc/zfs; do mount -t tmpfs tmpfs $d; done; mkdir /run/lock; echo ready; exec sleep infinity";

    private final Sandbox sandbox;
    private final Program holder;

    public ZfsHost() {
        Assumptions.assumeTrue(
                Files.isExecutable(Path.of("/sbin/zfs-fuse"))
                        && new File("/dev/fuse").canWrite()
                        && "root".equals(System.getProperty("user.name")),
                "ZFS needs root, FUSE and zfs-fuse, which scripts/packages --tests installs.");
        sandbox = new Sandbox();
        holder = sandbox.start(List.of("unshare", "--mount", "sh", "-ec", PRIVATE));
        Await.until("the namespace", () -> {
            holder.requireAlive();
            return holder.output().contains("ready");
        });
        Program daemon = start("zfs-fuse", "--no-daemon", "--no-kstat-mount");
        Await.until("zfs-fuse", () -> {
            daemon.requireAlive();
            return start("zpool", "list").awaitExit() == 0;
        });
        sandbox.run("truncate", "--size=1G", "tank");
        run("zpool", "create", "-m", "none", "tank", sandbox.root().resolve("tank"));
    }

    /** The command, to be run in the namespace. */
    public List<String> inside(Object... command) {
        return Stream.concat(Stream.of("nsenter", "--target", holder.process().pid(), "--mount"), Stream.of(command))
                .map(Object::toString)
                .toList();
    }

    public Program start(Object... command) {
        return sandbox.start(inside(command));
    }

    public String run(Object... command) {
        return start(command).succeed().strip();
    }

    public String get(String property, String dataset) {
        return run("zfs", "get", "-H", "-p", "-o", "value", property, dataset);
    }

    /** All that is under the dataset, snapshots too. */
    public List<String> under(String dataset) {
        return run("zfs", "get", "-H", "-r", "-o", "name", "type", dataset)
                .lines()
                .filter(name -> !name.equals(dataset))
                .toList();
    }

    /** The lines of the mount table that are of the pool. */
    public List<String> mounts() {
        return FileTree.text(Path.of("/proc/" + holder.process().pid() + "/mountinfo"))
                .lines()
                .filter(line -> line.contains(" tank/"))
                .toList();
    }

    /** The path as it looks inside. */
    public Path see(Path path) {
        return Path.of("/proc/" + holder.process().pid() + "/root" + path);
    }

    public void importPool() {
        run("zpool", "import", "-d", sandbox.root(), "tank");
    }

    @Override
    public void close() {
        sandbox.close();
    }
}
