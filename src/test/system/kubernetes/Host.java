package system.kubernetes;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Pid;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.Unchecked;

/**
 * The mount namespace in which tests mount, held by the storage pod's own program. Being private, it keeps their mounts
 * out of the namespaces that other tests make, which would hold the devices open.
 */
public final class Host implements AutoCloseable {
    private final Cluster cluster;
    private final Sandbox sandbox;
    private final Image image;
    private final Program anchor;
    private final Path cgroups;

    public Host(Cluster cluster) {
        assumeTrue(
                new File("/dev/loop-control").canWrite()
                        && new File("/dev/fuse").canWrite()
                        && "root".equals(System.getProperty("user.name")),
                "Mounting needs root, FUSE and loop devices.");
        this.cluster = cluster;
        this.sandbox = cluster.sandbox();
        this.image = Image.of(sandbox, "Containerfile.node");
        // Plain directories stand in for the cgroups, so that no test rearranges the machine's own.
        this.cgroups = sandbox.root().resolve("cgroups");
        groups().forEach(group -> Unchecked.run(() -> Files.createDirectories(group)));
        this.anchor =
                sandbox.start("anchor", Tools.words("unshare", "--mount", image.program("anchor")), environment());
        Await.until("the anchor", () -> {
            anchor.requireAlive();
            return !FileTree.text(sandbox.root().resolve("anchor.pid")).isBlank();
        });
    }

    Csi startPlugin(String node, String... flags) {
        Path socket = sandbox.root().resolve(node + ".sock");
        List<String> command = inside(
                image.launcher(),
                "csi",
                "--endpoint",
                "unix://" + socket,
                "--node",
                node,
                "--mount-dir",
                mountDirectory().resolve(node),
                List.of(flags));
        return new Csi(sandbox, socket, command, environment()).start();
    }

    public Program holdfast(Object... arguments) {
        return launch(image.launcher(), arguments);
    }

    public Program launch(Path launcher, Object... arguments) {
        return sandbox.start("cli-" + System.nanoTime(), inside(launcher, List.of(arguments)), environment());
    }

    Program start(Object... command) {
        return sandbox.start(inside(command));
    }

    /** A process with a private copy of the mount table, which has run the shell command and then does nothing. */
    Program inherit(String command) {
        Program heir = start("unshare", "--mount", "sh", "-ec", command + "; exec sleep infinity");
        Await.until(
                "the new namespace", () -> heir.pid().orElseThrow().program().equals("sleep"));
        return heir;
    }

    /** The kernel grows a mounted ext4 only with CAP_SYS_RESOURCE, which some machines keep even from root. */
    boolean mayGrowExt4() {
        return start("setpriv", "--dump", "--dump")
                .succeed()
                .lines()
                .anyMatch(line -> line.startsWith("Effective capabilities") && line.contains("sys_resource"));
    }

    /** From outside the namespace, as the agent and the plugin do from their own. */
    Program startInAnchor(Object... command) {
        return sandbox.start(
                "kept-" + System.nanoTime(),
                Tools.words(image.program("setsid-in-anchor"), List.of(command)),
                environment());
    }

    /** What a plugin leaves when it is killed during {@code mkfs}. */
    void markAsFormatting(String node, Use use) {
        Unchecked.run(() -> Files.createFile(Path.of(home(node, use) + ".formatting")));
    }

    /** Stages a blank volume as 0.3.0 did, but for its relay: on the URI's own export, through a buffered device without a limit. */
    void stageAsFormerly(String node, Use use) {
        Path home = home(node, use);
        Path file = home.resolve(home.getFileName());
        Unchecked.run(() -> Files.createDirectories(home));
        start("env", "--chdir", home.getParent(), "nbdfuse", "-C", "1", file, use.uri());
        Await.until("nbdfuse", () -> Files.exists(see(file)));
        String device = start("losetup", "--find", "--show", file).succeed().strip();
        start("mkfs.ext4", "-q", "-E", "nodiscard", device).succeed();
        start("mount", device, use.staging()).succeed();
    }

    /** The path as it looks inside. */
    public Path see(Path path) {
        return Path.of("/proc/" + anchor.process().pid() + "/root" + path);
    }

    /** Where the anchor's cgroups would be. */
    List<Path> groups() {
        return FileTree.text(Path.of("/proc/self/cgroup"))
                .lines()
                .map(line -> line.split(":", 3))
                .map(fields -> Path.of(cgroups + "/" + fields[1].replace("name=", "") + fields[2]))
                .toList();
    }

    /** The mounts, processes and files that mounting has made. */
    public List<String> leftovers() {
        Stream<String> mounts = FileTree.text(
                        Path.of("/proc/" + anchor.process().pid() + "/mountinfo"))
                .lines()
                .filter(line -> line.contains(sandbox.root() + "/"));
        Stream<String> files =
                FileTree.deepestFirst(mountDirectory()).map(Path::toString).filter(path -> path.contains("_vol-"));
        return Stream.of(mounts, files, servers().stream().map(Pid::toString), loops().stream())
                .flatMap(stream -> stream)
                .toList();
    }

    /** Every nbdfuse. */
    List<Pid> servers() {
        return ProcessHandle.allProcesses()
                .flatMap(handle -> Pid.of(handle.pid()).stream())
                .filter(pid -> pid.worksIn(mountDirectory()))
                .toList();
    }

    @Override
    public void close() {
        // The device goes when its last mount does, with the namespace.
        loops().forEach(loop ->
                sandbox.start(List.of("losetup", "--detach", loop)).awaitExit());
        servers().forEach(Pid::kill);
        anchor.kill();
    }

    private List<String> loops() {
        return start("losetup", "--noheadings", "--output", "NAME,BACK-FILE")
                .succeed()
                .lines()
                .filter(line -> line.contains(mountDirectory() + "/"))
                .map(line -> line.split(" ", 2)[0])
                .toList();
    }

    private Path home(String node, Use use) {
        return mountDirectory()
                .resolve(node)
                .resolve(use.volume().replace(':', '_') + "_"
                        + use.published().path("attachmentId").asText());
    }

    private Path mountDirectory() {
        return sandbox.root().resolve("mounts");
    }

    /** The command line that runs the command in the namespace. */
    public List<String> inside(Object... command) {
        return Tools.words(
                "nsenter",
                "--target",
                anchor.process().pid(),
                "--mount",
                "--wdns=" + sandbox.root(),
                Tools.words(command));
    }

    private Map<String, String> environment() {
        return Map.of(
                "HOLDFAST_URL", cluster.server().url().toString(),
                "HOLDFAST_TOKEN", cluster.server().token(),
                "HOLDFAST_MOUNT_DIR", mountDirectory().toString(),
                "HOLDFAST_SETSID", image.program("setsid-in-anchor").toString(),
                "ANCHOR_FILE", sandbox.root().resolve("anchor.pid").toString(),
                "ANCHOR_CGROUPS", cgroups.toString());
    }
}
