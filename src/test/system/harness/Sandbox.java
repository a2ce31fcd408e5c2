package system.harness;

import java.io.File;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/**
 * A temporary directory and the processes started in it. Closing it, or the end of the JVM, leaves neither.
 *
 * <p>Storage processes and PostgreSQL outlive whoever started them, so ancestry does not find them. They are known by
 * working inside this directory, which nothing else has a reason to do.
 */
public final class Sandbox implements AutoCloseable {
    /** Not shells, since a person may have gone there to look around. */
    private static final Set<String> DAEMONS = Set.of("java", "postgres", "qemu-storage-da", "nbdkit", "perl");

    public static final String ENGINE_OPTIONS = "HOLDFAST_ENGINE_JAVA_OPTS";

    private static final int TAIL_LINES = 25;

    private final Path root;
    private final List<Program> programs = new CopyOnWriteArrayList<>();
    private final List<Path> mounts = new CopyOnWriteArrayList<>();
    private final Thread lastResort = new Thread(this::clear, "sandbox-cleanup");
    private boolean cleared;

    public Sandbox() {
        // Short, so that Unix sockets fit inside; open, so that PostgreSQL's user can reach its own directory.
        root = Unchecked.get(() -> Files.createTempDirectory("hf").toRealPath());
        Unchecked.run(() -> Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwxr-xr-x")));
        Runtime.getRuntime().addShutdownHook(lastResort);
    }

    public Path root() {
        return root;
    }

    /** The command line of the packaged program. */
    public static List<String> holdfast(Object... arguments) {
        String checkout = Objects.requireNonNull(System.getProperty("holdfast.root"), "holdfast.root is not set");
        return Stream.concat(Stream.of(Path.of(checkout, "holdfast").toAbsolutePath()), Stream.of(arguments))
                .map(Object::toString)
                .toList();
    }

    /** All that it prints goes to one log, in order. Those of the same name add to it, so that it tells the story across restarts. */
    public Program startService(String name, List<String> command, Map<String, String> environment) {
        return start(name, name, command, environment);
    }

    /** Its results are kept apart from its remarks. Programs of the same name add to the same two files. */
    public Program start(String name, List<String> command, Map<String, String> environment) {
        return start(name + ".out", name, command, environment);
    }

    private synchronized Program start(
            String resultsName, String logName, List<String> command, Map<String, String> environment) {
        if (cleared) {
            throw new IllegalStateException("The sandbox is closed.");
        }
        Path results = root.resolve(resultsName + ".log");
        Path log = root.resolve(logName + ".log");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(root.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(ProcessBuilder.Redirect.appendTo(results.toFile()))
                .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()));
        // Nothing may find, or be found by, a cluster that the user runs.
        builder.environment().keySet().removeIf(key -> key.startsWith("HOLDFAST_") || key.startsWith("XDG_"));
        builder.environment()
                .putAll(Map.of("HOLDFAST_NO_BUILD", "1", "HOME", root.toString(), "TMPDIR", root.toString()));
        // As in the tests' own JVMs, the optimising compiler takes more time than it saves.
        builder.environment()
                .put(
                        ENGINE_OPTIONS,
                        Boolean.getBoolean("holdfast.testing")
                                ? "-XX:TieredStopAtLevel=1"
                                : System.getenv().getOrDefault(ENGINE_OPTIONS, ""));
        builder.environment().putAll(environment);
        Program program = new Program(Unchecked.get(builder::start), results, log);
        programs.add(program);
        return program;
    }

    /** Starts a program with a log of its own. */
    public synchronized Program start(List<String> command) {
        return start(Path.of(command.get(0)).getFileName() + "-" + programs.size(), command, Map.of());
    }

    /** Runs a tool that has to succeed, and returns its results. */
    public String run(Object... command) {
        Program program = start(Stream.of(command).map(Object::toString).toList());
        String output = program.succeed();
        program.discardOutput();
        return output;
    }

    /** For a mount that is in use for as long as the processes run. */
    void unmountAtEnd(Path directory) {
        mounts.add(directory);
    }

    /** Every live process that was started here, directly or not. */
    public List<Pid> processes() {
        Stream<Pid> started = programs.stream()
                .filter(Program::isAlive)
                .map(Program::process)
                .flatMap(process -> Stream.concat(Stream.of(process.toHandle()), process.descendants()))
                .flatMap(handle -> Pid.of(handle.pid()).stream());
        Stream<Pid> detached = ProcessHandle.allProcesses()
                .flatMap(handle -> Pid.of(handle.pid()).stream())
                .filter(pid -> pid.worksIn(root) && DAEMONS.contains(pid.program()));
        return Stream.concat(started, detached).distinct().toList();
    }

    public void printLogTails(PrintStream out) {
        FileTree.deepestFirst(root)
                .filter(path ->
                        path.toString().endsWith(".log") && !path.toString().contains("/kafka/"))
                .forEach(log -> {
                    List<String> lines = FileTree.text(log).lines().toList();
                    if (!lines.isEmpty()) {
                        out.println("--- " + root.relativize(log));
                        lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size())
                                .forEach(out::println);
                    }
                });
    }

    @Override
    public void close() {
        clear();
        Runtime.getRuntime().removeShutdownHook(lastResort);
    }

    private synchronized void clear() {
        cleared = true;
        // Again and again, because a supervisor may start something just before it is killed.
        for (List<Pid> left = processes(); !left.isEmpty(); left = processes()) {
            left.stream().filter(Pid::isFrozen).forEach(Pid::thaw);
            left.forEach(Sandbox::end);
        }
        mounts.forEach(directory -> Unchecked.run(() -> new ProcessBuilder("umount", "--lazy", directory.toString())
                .start()
                .waitFor()));
        FileTree.delete(root);
    }

    /** A killed PostgreSQL leaves its shared memory behind for good, so it is asked to quit instead. */
    private static void end(Pid pid) {
        if (pid.program().equals("postgres")) {
            pid.quit();
        } else {
            pid.kill();
        }
    }
}
