package system.servers;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import system.harness.Await;
import system.harness.Database;
import system.harness.FileTree;
import system.harness.Pid;
import system.harness.Ports;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.Unchecked;

/** An external PostgreSQL on loopback that asks for no password. It runs as Debian's user for it, so this needs root. {@code prefix} starts each of its programs. */
public record Postgres(Sandbox sandbox, List<String> prefix, Path directory, Database database) {
    private static final List<String> AS_USER =
            List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups");

    static Postgres primary(Sandbox sandbox) {
        return primary(sandbox, sandbox.root().resolve("primary"));
    }

    public static Postgres primary(Sandbox sandbox, Path directory) {
        return primary(sandbox, List.of(), directory);
    }

    public static Postgres primary(Sandbox sandbox, List<String> prefix, Path directory) {
        Postgres primary = at(sandbox, prefix, directory);
        primary.run(
                "initdb",
                "-D",
                primary.directory,
                "-U",
                Database.USER,
                "--auth=trust",
                "--data-checksums",
                "--no-sync");
        return primary.start();
    }

    Postgres standby() {
        Postgres standby = at(sandbox, prefix, sandbox.root().resolve("standby"));
        run("pg_basebackup", "-d", database.uri(), "-D", standby.directory, "-R", "-c", "fast", "--no-sync");
        return standby.start();
    }

    /** A pgbouncer in transaction mode. */
    Database pooler() {
        Database pooled = new Database(Ports.free(), database.name(), "");
        Path users = sandbox.root().resolve("users.txt");
        Path settings = sandbox.root().resolve("pgbouncer.ini");
        Unchecked.run(() -> {
            Files.writeString(users, "\"" + Database.USER + "\" \"\"\n");
            Files.writeString(settings, """
                    [databases]
                    * = host=%1$s port=%2$d
                    [pgbouncer]
                    listen_addr = %1$s
                    listen_port = %3$d
                    unix_socket_dir =
                    auth_type = trust
                    auth_file = %4$s
                    pool_mode = transaction
                    server_round_robin = 1
                    ignore_startup_parameters = extra_float_digits
                    """.formatted(Ports.LOOPBACK, database.port(), pooled.port(), users));
        });
        sandbox.start(Stream.concat(AS_USER.stream(), Stream.of("pgbouncer", settings.toString()))
                .toList());
        Await.answered("a query through pgbouncer", () -> pooled.column("select 1"));
        return pooled;
    }

    public void execute(String sql) {
        Unchecked.run(() -> {
            try (Connection connection = database.connect();
                    Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        });
    }

    /** Starts one of PostgreSQL's client programs on the database. */
    public Program client(String program, Object... arguments) {
        return sandbox.start(Stream.of(
                        List.of(tool(program), "-h", Ports.LOOPBACK, "-p", database.port(), "-U", Database.USER),
                        List.of(arguments),
                        List.of(database.name()))
                .flatMap(List::stream)
                .map(Object::toString)
                .toList());
    }

    /** With its pooler, which would keep queries waiting until the server gives up on them. */
    public void crash() {
        sandbox.processes().stream()
                .filter(pid -> pid.program().equals("pgbouncer"))
                .forEach(Pid::kill);
        run("pg_ctl", "stop", "-D", directory, "-m", "immediate");
    }

    /** Stops it cleanly, and checks every page's checksum. */
    public void stop() {
        run("pg_ctl", "stop", "-D", directory, "-m", "fast");
        run("pg_checksums", "--check", "-D", directory);
    }

    void promote() {
        run("pg_ctl", "promote", "-D", directory);
    }

    public static Postgres at(Sandbox sandbox, List<String> prefix, Path directory) {
        sandbox.run(Stream.concat(
                        prefix.stream(),
                        Stream.of("install", "-d", "-m", "700", "-o", "postgres", directory.toString()))
                .toArray());
        return new Postgres(sandbox, prefix, directory, new Database(Ports.free(), "postgres", ""));
    }

    public Postgres start() {
        String options = "-p " + database.port() + " -h " + Ports.LOOPBACK + " -c unix_socket_directories=";
        run("pg_ctl", "start", "-D", directory, "-l", directory.resolve("postgres.log"), "-o", options);
        return this;
    }

    private static Path tool(String program) {
        return FileTree.children(Path.of("/usr/lib/postgresql")).stream()
                .filter(version -> Files.isExecutable(version.resolve("bin/initdb")))
                .findFirst()
                .orElseThrow()
                .resolve("bin/" + program);
    }

    private void run(String program, Object... arguments) {
        sandbox.run(Stream.of(prefix, AS_USER, List.of(tool(program)), List.of(arguments))
                .flatMap(List::stream)
                .toArray());
    }
}
