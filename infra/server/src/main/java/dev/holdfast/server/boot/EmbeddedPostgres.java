package dev.holdfast.server.boot;

import static java.util.Objects.requireNonNull;

import dev.holdfast.host.file.DurableFile;
import dev.holdfast.host.process.ProcessId;
import dev.holdfast.server.settings.Ports;
import dev.holdfast.server.settings.StartupException;
import dev.holdfast.server.support.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;

/**
 * A PostgreSQL of the server's own, on loopback, with a password and with every durability setting left on.
 *
 * <p>It is a separate process that outlives a {@code kill -9} of the server; the next start adopts it.
 */
final class EmbeddedPostgres {
    private static final String USER = "holdfast";
    private static final int PORT_LINE = 3;

    private final Path data;
    private final String password;
    private final PostgresTools tools;
    private int port;
    private boolean stopped;

    private EmbeddedPostgres(Path data, String password, PostgresTools tools) {
        this.data = data;
        this.password = password;
        this.tools = tools;
    }

    static EmbeddedPostgres start(DataDirectory directory) {
        Path data = directory.resolve("postgres");
        try {
            EmbeddedPostgres postgres = new EmbeddedPostgres(
                    data, directory.keep("postgres.password", Secrets::create), PostgresTools.forDirectory(data));
            if (!Files.exists(data)) {
                postgres.initialise();
            }
            postgres.adoptOrLaunch();
            return postgres;
        } catch (IOException e) {
            throw new StartupException("Cannot start the embedded PostgreSQL in " + data + " (" + e + ").", e);
        }
    }

    Database database() {
        return new Database("jdbc:postgresql://" + Ports.LOOPBACK + ":" + port + "/postgres", USER, password);
    }

    /** Starts it again on the same port if it has died. */
    synchronized void revive() throws IOException {
        if (!stopped && running().isEmpty()) {
            launch();
        }
    }

    synchronized void stop() throws IOException {
        stopped = true;
        if (running().isPresent()) {
            tools.run("pg_ctl", "stop", "--pgdata=" + data, "--mode=fast", "--timeout=30");
        }
    }

    /** Under another name until it is whole, so that a crash cannot leave half a database that looks like one. */
    private void initialise() throws IOException {
        Path draft = Files.createTempDirectory(requireNonNull(data.getParent()), "postgres.new");
        Path passwordFile = draft.resolve("password");
        Files.writeString(passwordFile, password);
        tools.handOver(draft);
        tools.handOver(passwordFile);
        PostgresTools.Result result = tools.run(
                "initdb",
                "--pgdata=" + draft.resolve("data"),
                "--username=" + USER,
                "--pwfile=" + passwordFile,
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--data-checksums");
        Files.delete(passwordFile);
        if (result.status() == 0) {
            Files.move(draft.resolve("data"), data, StandardCopyOption.ATOMIC_MOVE);
            // initdb has synced the files, but under their old name.
            DurableFile.sync(requireNonNull(data.getParent()));
        }
        Files.delete(draft);
        if (result.status() != 0) {
            throw new StartupException("PostgreSQL's initdb failed: " + result.lastLine());
        }
    }

    private void adoptOrLaunch() throws IOException {
        List<String> running = running().orElse(null);
        if (running != null && running.get(running.size() - 1).strip().equals("ready")) {
            port = Integer.parseInt(running.get(PORT_LINE).strip());
            return;
        }
        if (running != null) {
            // It was caught starting or stopping, by the death of the server that asked for that.
            tools.run("pg_ctl", "stop", "--pgdata=" + data, "--mode=fast", "--timeout=60");
        }
        port = Ports.free();
        launch();
    }

    private void launch() throws IOException {
        Path pidFile = data.resolve("postmaster.pid");
        if (running().isEmpty()) {
            // PostgreSQL takes a zombie or a reused PID for a live server. Its shared memory still guards against
            // leftover backends.
            Files.deleteIfExists(pidFile);
        }
        Path log = data.resolve("postgres.log");
        PostgresTools.Result result = tools.run(
                "pg_ctl",
                "start",
                "--pgdata=" + data,
                "--log=" + log,
                "--timeout=300",
                "--options=-c port=" + port + " -c listen_addresses=" + Ports.LOOPBACK
                        + " -c unix_socket_directories= -c jit=off");
        if (result.status() != 0) {
            throw new StartupException("The embedded PostgreSQL did not start. See " + log + ".");
        }
    }

    /** The lines of its PID file, if the process named there is alive and is this directory's. */
    private Optional<List<String>> running() {
        try {
            List<String> lines = Files.readAllLines(data.resolve("postmaster.pid"));
            long pid = Long.parseLong(lines.get(0).strip());
            boolean ours = ProcessId.of(pid).isPresent()
                    && Files.isSameFile(Path.of("/proc", Long.toString(pid), "cwd"), data);
            return ours ? Optional.of(lines) : Optional.empty();
        } catch (IOException | NumberFormatException | IndexOutOfBoundsException e) {
            return Optional.empty();
        }
    }
}
