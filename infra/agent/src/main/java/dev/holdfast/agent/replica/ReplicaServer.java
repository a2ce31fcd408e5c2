package dev.holdfast.agent.replica;

import dev.holdfast.agent.process.Daemon;
import dev.holdfast.agent.process.ProcessId;
import dev.holdfast.agent.process.Tools;
import dev.holdfast.agent.qemu.Qmp;
import dev.holdfast.agent.store.DataDirectory;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.store.SocketDirectory;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.LogTail;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The node's one replica server: adopts it, starts it when it is not there, and stops it. A new one serves nothing until told to. */
public final class ReplicaServer {
    /**
     * Nagle's algorithm costs nine tenths of the IOPS, and the daemon has no option to turn it off. Connections inherit
     * the setting from their listener, which Java cannot hand to a child; so Perl opens it and becomes the daemon.
     */
    private static final String LISTEN = """
            use IO::Socket::IP; use Socket qw(IPPROTO_TCP TCP_NODELAY SOMAXCONN);
            $^F = 1024;
            my ($host, $port) = splice @ARGV, 0, 2;
            my $listener = IO::Socket::IP->new(LocalHost => $host, LocalPort => $port, Listen => SOMAXCONN, ReuseAddr => 1)
                or die "Cannot listen on $host port $port: $@\\n";
            setsockopt $listener, IPPROTO_TCP, TCP_NODELAY, 1 or die "TCP_NODELAY: $!\\n";
            exec @ARGV, '--nbd-server', 'addr.type=fd,max-connections=0,addr.str=' . fileno $listener or die "$ARGV[0]: $!\\n";
            """;

    /** The daemon allocates a buffer for each request. Left to itself, glibc maps and unmaps every large one. */
    private static final String KEEP_BUFFERS = "export MALLOC_MMAP_THRESHOLD_=33554432 MALLOC_TRIM_THRESHOLD_=33554432";

    /** Each request to a hung disk keeps a thread. Four volumes would use up the default of 64, and stop every disk. */
    private static final String WORKERS = "main-loop,id=main,thread-pool-max=4096";

    private static final long LOG_LIMIT_BYTES = 16 << 20;
    private static final int START_ATTEMPTS = 3;

    record Note(ProcessId process, String host, int port) {}

    private final Path noteFile;
    private final Path pidFile;
    private final Path log;
    private final Path monitor;
    private @Nullable Exports current;

    public ReplicaServer(DataDirectory data, SocketDirectory sockets) throws IOException {
        this.noteFile = data.root().resolve("replica-server.json");
        this.pidFile = data.root().resolve("replica-server.pid");
        this.log = data.root().resolve("replica-server.log");
        this.monitor = sockets.path().resolve("replica-server.qmp");
        this.current = StateFile.read(noteFile, Note.class)
                .map(note -> new Exports(note, new Qmp(monitor)))
                .orElse(null);
    }

    public synchronized Optional<Exports> running() {
        return Optional.ofNullable(current)
                .filter(exports -> exports.server().process().alive());
    }

    /** The names of the replicas that it holds open although their files have been deleted. */
    public Set<String> unlinked() throws IOException {
        Optional<Exports> running = running();
        return running.isPresent() ? new OpenFiles(running.get().server().process()).unlinked() : Set.of();
    }

    /** The running server, which is started first if need be. */
    public synchronized Exports ensure(ListenAddress address) throws IOException {
        Optional<Exports> running = running();
        if (running.isPresent()) {
            return running.get();
        }
        for (int attempt = 1; ; attempt++) {
            try {
                return start(address);
            } catch (IOException e) {
                stop();
                // Another process may have taken the free port in the meantime.
                if (attempt == START_ATTEMPTS) {
                    throw new IOException("The replica server did not start. " + Log.describe(e), e);
                }
            }
        }
    }

    /** An unreadable sector adds a thousand lines a second until its replica is dropped. */
    public void trimLog() throws IOException {
        new LogTail(log).trim(LOG_LIMIT_BYTES);
    }

    public synchronized void stop() throws IOException {
        if (current != null) {
            current.close();
            current.server().process().terminate(Duration.ofSeconds(3));
            current = null;
        }
        for (Path file : List.of(pidFile, noteFile, monitor)) {
            Files.deleteIfExists(file);
        }
    }

    private Exports start(ListenAddress address) throws IOException {
        stop();
        InetSocketAddress listen = address.claim();
        List<String> command = List.of(
                "perl",
                "-e",
                LISTEN,
                listen.getAddress().getHostAddress(),
                Integer.toString(listen.getPort()),
                Tools.QSD,
                "--object",
                WORKERS,
                "--chardev",
                "socket,id=qmp,server=on,wait=off,path=" + monitor,
                "--monitor",
                "chardev=qmp");
        Exports exports;
        try (Daemon daemon = Daemon.hold(log, KEEP_BUFFERS, command)) {
            exports = new Exports(new Note(daemon.id(), address.host(), listen.getPort()), new Qmp(monitor));
            current = exports;
            StateFile.write(noteFile, exports.server());
            Directories.writePid(pidFile, daemon.id().pid());
            daemon.release();
        }
        Daemon.awaitReady(exports.server().process(), log, () -> Files.exists(monitor) && exports.answers());
        Log.info("The replica server listens on %s port %d.".formatted(address.host(), listen.getPort()));
        return exports;
    }
}
