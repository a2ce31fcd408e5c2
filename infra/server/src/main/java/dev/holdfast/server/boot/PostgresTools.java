package dev.holdfast.server.boot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdfast.host.process.ProgramRunner;
import dev.holdfast.server.settings.StartupException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The distribution's PostgreSQL programs, for one data directory.
 *
 * <p>PostgreSQL will not run as root. Under root it runs as the {@code postgres} user if that user can reach the
 * directory, and otherwise in a user namespace, where it has no privileges.
 */
final class PostgresTools {
    private static final Path VERSIONS = Path.of("/usr/lib/postgresql");
    private static final String USER = "postgres";
    private static final List<String> AS_USER =
            List.of("setpriv", "--reuid=" + USER, "--regid=" + USER, "--clear-groups");
    private static final List<String> IN_NAMESPACE = List.of("unshare", "--user");

    /** How a program ended, and what it printed. */
    record Result(int status, String output) {
        String lastLine() {
            return output.strip().lines().reduce((first, second) -> second).orElse("no output");
        }
    }

    private final Path bin;
    private final List<String> prefix;

    private PostgresTools(Path bin, List<String> prefix) {
        this.bin = bin;
        this.prefix = prefix;
    }

    static PostgresTools forDirectory(Path data) throws IOException {
        return new PostgresTools(findVersion(data), unprivileged(data));
    }

    Result run(String program, String... arguments) throws IOException {
        return execute(Stream.of(prefix, List.of(bin.resolve(program).toString()), List.of(arguments))
                .flatMap(List::stream)
                .toList());
    }

    /** Makes a file or directory PostgreSQL's own. */
    void handOver(Path path) throws IOException {
        if (prefix.equals(AS_USER)) {
            Files.setOwner(
                    path, path.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(USER));
        }
    }

    /** A data directory opens only with the major version that made it. */
    private static Path findVersion(Path data) throws IOException {
        Path stamp = data.resolve("PG_VERSION");
        String wanted = Files.exists(stamp) ? Files.readString(stamp).strip() : "";
        List<Path> versions = List.of();
        if (Files.isDirectory(VERSIONS)) {
            try (Stream<Path> found = Files.list(VERSIONS)) {
                versions = found.toList();
            }
        }
        return versions.stream()
                .filter(version ->
                        version.getFileName().toString().matches(wanted.isEmpty() ? "\\d+" : Pattern.quote(wanted)))
                .filter(version -> Files.isExecutable(version.resolve("bin/initdb")))
                .max(Comparator.comparingInt(
                        version -> Integer.parseInt(version.getFileName().toString())))
                .orElseThrow(() -> new StartupException("PostgreSQL is missing. Run 'sudo apt-get install postgresql"
                        + (wanted.isEmpty() ? "" : "-" + wanted) + "', or name an external one with --database-url."))
                .resolve("bin");
    }

    private static List<String> unprivileged(Path data) throws IOException {
        if (!isRoots(Path.of("/proc/self"))) {
            return List.of();
        }
        if (Files.exists(data)) {
            return isRoots(data) ? IN_NAMESPACE : AS_USER;
        }
        for (List<String> prefix : List.of(AS_USER, IN_NAMESPACE)) {
            List<String> probe = new ArrayList<>(prefix);
            probe.addAll(List.of("test", "-x", requireNonNull(data.getParent()).toString()));
            if (execute(probe).status() == 0) {
                return prefix;
            }
        }
        throw new StartupException("PostgreSQL cannot run as root, and the postgres user cannot reach "
                + requireNonNull(data.getParent()) + ". Choose a --data-dir that it can, or run as another user.");
    }

    private static boolean isRoots(Path path) throws IOException {
        return Integer.valueOf(0).equals(Files.getAttribute(path, "unix:uid"));
    }

    private static Result execute(List<String> command) throws IOException {
        ProcessBuilder builder = ProgramRunner.builder(command).directory(new File("/"));
        builder.environment().keySet().removeIf(name -> name.startsWith("PG") || name.startsWith("LC_"));
        builder.environment().put("LC_ALL", "C");
        Process process = builder.start();

        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Result(process.onExit().join().exitValue(), output);
    }
}
