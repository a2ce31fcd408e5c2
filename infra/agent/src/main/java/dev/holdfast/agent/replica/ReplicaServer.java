package dev.holdfast.agent.replica;

import dev.holdfast.agent.keys.KeyFetcher;
import dev.holdfast.agent.keys.KeyFiles;
import dev.holdfast.agent.process.AgentTools;
import dev.holdfast.agent.process.Daemon;
import dev.holdfast.agent.process.StorageProcesses;
import dev.holdfast.agent.qemu.NbdTls;
import dev.holdfast.agent.qemu.Qmp;
import dev.holdfast.agent.store.DataDirectory;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.store.SocketDirectory;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.agent.support.Log;
import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The node's replica server: adopts it, starts it when it is not there, and stops it. A new one serves nothing until told to. */
public final class ReplicaServer implements KeyFetcher.Services {
    /**
     * Nagle's algorithm costs nine tenths of the IOPS, and the daemon has no option to turn it off. Connections inherit
     * the setting from their listener, which Java cannot hand to a child; so Perl opens it and becomes the daemon.
     */
    private static final String LISTEN = """
            use IO::Socket::IP; use Socket qw(IPPROTO_TCP TCP_NODELAY SOMAXCONN);
            $^F = 1024;
            my ($host, $port, $more) = splice @ARGV, 0, 3;
            my $listener = IO::Socket::IP->new(LocalHost => $host, LocalPort => $port, Listen => SOMAXCONN, ReuseAddr => 1)
                or die "Cannot listen on $host port $port: $@\\n";
            setsockopt $listener, IPPROTO_TCP, TCP_NODELAY, 1 or die "TCP_NODELAY: $!\\n";
            exec @ARGV, '--nbd-server', 'addr.type=fd,max-connections=0,addr.str=' . fileno($listener) . $more or die "$ARGV[0]: $!\\n";
            """;

    /** The daemon allocates a buffer for each request. Left to itself, glibc maps and unmaps every large one. */
    private static final String KEEP_BUFFERS = "export MALLOC_MMAP_THRESHOLD_=33554432 MALLOC_TRIM_THRESHOLD_=33554432";

    /** Each request to a hung disk keeps a thread. Four volumes would use up the default of 64, and stop every disk. */
    private static final String WORKERS = "main-loop,id=main,thread-pool-max=4096";

    private static final int START_ATTEMPTS = 3;
    private static final String MONITOR = "replica-server.qmp";
    private static final String FORGOTTEN = "Its replica server is replaced, as if it had crashed.";

    /** {@code tls} is absent for a server that speaks plain NBD. */
    record ServerRecord(
            ProcessId process,
            String host,
            int port,
            String daemon,
            String monitor,
            @Nullable Boolean tls) {
        boolean encrypts() {
            return Boolean.TRUE.equals(tls);
        }

        /** A server cannot change its program or take up TLS. Another starts beside it, and the replicas move. */
        boolean isAsWanted() {
            return ofThisRelease() && encrypts() == NbdTls.serving();
        }

        boolean ofThisRelease() {
            return daemon.equals(AgentTools.QSD);
        }
    }

    /** The servers of other releases, which still hold replicas. */
    record Retiring(List<ServerRecord> servers) {}

    private final Path recordFile;
    private final Path retiringFile;
    private final Path pidFile;
    private final Path log;
    private final Path sockets;
    private final KeyFiles keys;
    private final TransferGateways gateways;
    private @Nullable NbdExports current;
    private List<NbdExports> retiring;
    private List<NbdExports> idle = List.of();
    private boolean ended;

    public ReplicaServer(DataDirectory data, SocketDirectory sockets, KeyFiles keys) throws IOException {
        this.keys = keys;
        this.gateways = new TransferGateways(data.root(), sockets.path(), keys);
        this.recordFile = data.root().resolve("replica-server.json");
        this.retiringFile = data.root().resolve("retiring-servers.json");
        this.pidFile = data.root().resolve("replica-server.pid");
        this.log = data.root().resolve("replica-server.log");
        this.sockets = sockets.path();
        StorageProcesses processes = new StorageProcesses(data.root(), this.sockets);
        Predicate<ServerRecord> own = each -> !processes.isForeign(each.process(), data.root());
        Optional<ServerRecord> record = StateFile.readOrForget(recordFile, ServerRecord.class, FORGOTTEN)
                .filter(own);
        this.current = record.map(this::adopt).orElse(null);
        // An agent that died between the two files' writes has left one server in both.
        this.retiring = StateFile.readOrForget(retiringFile, Retiring.class, FORGOTTEN).stream()
                .flatMap(file -> file.servers().stream())
                .filter(other -> !record.equals(Optional.of(other)) && own.test(other))
                .map(this::adopt)
                .toList();
        processes.endUnknown(
                "replica-server",
                all().stream().map(each -> each.server().process()).collect(Collectors.toSet()));
    }

    public synchronized Optional<NbdExports> running() {
        return Optional.ofNullable(current).filter(ReplicaServer::alive);
    }

    @Override
    public List<KeyProtocol.ClientKey> transfers() {
        return gateways.keys();
    }

    @Override
    public void endTransfer(OperationId operation) throws IOException {
        gateways.stop(operation);
    }

    TransferGateways gateways() {
        return gateways;
    }

    @Override
    public List<String> addresses() {
        return all().stream()
                .map(NbdExports::server)
                .map(server -> KeyProtocol.address(server.host(), server.port()))
                .toList();
    }

    public boolean anyRunning() {
        return !all().isEmpty();
    }

    /** The server that has the replica open, or else the one that would open it. */
    Optional<NbdExports> holding(ReplicaId replica) throws IOException {
        return retiringWith(replica).or(this::running);
    }

    Optional<NbdExports> retiringWith(ReplicaId replica) throws IOException {
        for (NbdExports old : retiring()) {
            if (old.isOpen(replica)) {
                return Optional.of(old);
            }
        }
        return Optional.empty();
    }

    /** The names of the replicas that are held open although their files have been deleted. */
    public Set<String> unlinked() throws IOException {
        Set<String> unlinked = new HashSet<>();
        for (NbdExports exports : all()) {
            unlinked.addAll(new OpenFiles(exports.server().process()).unlinked());
        }
        return unlinked;
    }

    /** The names of the replicas that have a layer open. */
    Set<String> opened() throws IOException {
        Set<String> opened = new HashSet<>();
        for (NbdExports exports : all()) {
            opened.addAll(new OpenFiles(exports.server().process()).replicas());
        }
        return opened;
    }

    /** Whether nothing can be writing to the replica's files: no engine, no merge and no upload. */
    boolean isAtRest(ReplicaId replica) throws IOException {
        for (NbdExports exports : all()) {
            if (exports.isOpen(replica)
                    || exports.jobOf(replica).isPresent()
                    || exports.names()
                            .anyMatch(name ->
                                    name.startsWith(replica.value()) && name.endsWith(TransferExports.UPLOAD))) {
                return false;
            }
        }
        return true;
    }

    /** The running server of this release, which is started first if need be. Another release's runs on beside it. */
    public synchronized NbdExports ensure(ListenAddress address) throws IOException {
        Optional<NbdExports> running = running();
        if (ended) {
            throw new IOException("The node has been removed.");
        }
        if (running.isPresent() && running.get().server().isAsWanted()) {
            return running.get();
        }
        if (running.isPresent()) {
            retire(all());
            current = null;
        }
        Optional<NbdExports> earlier =
                retiring().stream().filter(old -> old.server().isAsWanted()).findFirst();
        if (earlier.isPresent()) {
            makeCurrent(earlier.get());
            retire(retiring().stream().filter(old -> !old.equals(earlier.get())).toList());
            return earlier.get();
        }
        for (int attempt = 1; ; attempt++) {
            try {
                return start(address);
            } catch (IOException e) {
                stopCurrent();
                // Another process may have taken the free port in the meantime.
                if (attempt == START_ATTEMPTS) {
                    throw new IOException("The replica server did not start. " + Log.describe(e), e);
                }
            }
        }
    }

    /** Stops a server that a change of TLS has retired, once it has been empty at two looks: an order may have been about to use it. */
    public synchronized void stopEmptied() throws IOException {
        List<NbdExports> empty = new ArrayList<>();
        for (NbdExports old : retiring()) {
            if (old.server().ofThisRelease() && old.holdsNothing()) {
                empty.add(old);
            }
        }
        for (NbdExports old : empty) {
            if (idle.contains(old)) {
                end(old);
                retire(retiring());
            }
        }
        idle = empty;
    }

    /** For good: this agent starts no other. */
    public synchronized void stop() throws IOException {
        ended = true;
        gateways.stopAll();
        stopRetiring();
        stopCurrent();
    }

    synchronized void stopRetiring() throws IOException {
        for (NbdExports old : retiring()) {
            end(old);
        }
        retiring = List.of();
        StateFile.delete(retiringFile);
    }

    private void stopCurrent() throws IOException {
        if (current != null) {
            end(current);
            current = null;
        }
        Files.deleteIfExists(pidFile);
        StateFile.delete(recordFile);
    }

    private void end(NbdExports exports) throws IOException {
        exports.close();
        exports.server().process().terminate(Duration.ofSeconds(3));
        Files.deleteIfExists(sockets.resolve(exports.server().monitor()));
    }

    private synchronized List<NbdExports> retiring() {
        return retiring.stream().filter(ReplicaServer::alive).toList();
    }

    synchronized List<NbdExports> all() {
        return Stream.concat(retiring().stream(), running().stream()).toList();
    }

    private void retire(List<NbdExports> servers) throws IOException {
        StateFile.write(
                retiringFile,
                new Retiring(servers.stream().map(NbdExports::server).toList()));
        retiring = servers;
    }

    private void makeCurrent(NbdExports exports) throws IOException {
        current = exports;
        StateFile.write(recordFile, exports.server());
        Directories.writePid(pidFile, exports.server().process().pid());
    }

    private NbdExports adopt(ServerRecord record) {
        return new NbdExports(record, new Qmp(sockets.resolve(record.monitor())), keys);
    }

    private static boolean alive(NbdExports exports) {
        return exports.server().process().alive();
    }

    private NbdExports start(ListenAddress address) throws IOException {
        stopCurrent();
        List<ServerRecord> others = retiring().stream().map(NbdExports::server).toList();
        int port = IntStream.iterate(address.port(), next -> next + 1)
                .filter(each -> others.stream().noneMatch(other -> other.port() == each))
                .findFirst()
                .orElseThrow();
        InetSocketAddress listen = new ListenAddress(address.host(), port).claim();
        String name = IntStream.iterate(1, next -> next + 1)
                .mapToObj(number -> number == 1 ? MONITOR : "replica-server-" + number + ".qmp")
                .filter(each ->
                        others.stream().noneMatch(other -> other.monitor().equals(each)))
                .findFirst()
                .orElseThrow();
        Path monitor = sockets.resolve(name);
        Files.deleteIfExists(monitor);
        boolean tls = NbdTls.serving();
        NbdExports exports;
        try (Daemon daemon = hold(log, listen, monitor, tls ? keys.serverDirectory() : null)) {
            exports = adopt(new ServerRecord(
                    daemon.id(), address.host(), listen.getPort(), AgentTools.QSD, name, tls ? true : null));
            makeCurrent(exports);
            daemon.release();
        }
        Daemon.awaitReady(exports.server().process(), log, () -> Files.exists(monitor) && exports.answers());
        Log.info("The replica server listens on %s port %d.".formatted(address.host(), listen.getPort()));
        return exports;
    }

    /** A storage daemon that serves nothing yet. With {@code keys}, it takes only TLS, with the keys in that directory. */
    static Daemon hold(Path log, InetSocketAddress listen, Path monitor, @Nullable Path keys) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                "perl",
                "-e",
                LISTEN,
                listen.getAddress().getHostAddress(),
                Integer.toString(listen.getPort()),
                keys != null ? NbdTls.serverOption() : "",
                AgentTools.QSD,
                "--object",
                WORKERS,
                "--chardev",
                "socket,id=qmp,server=on,wait=off,path=" + monitor,
                "--monitor",
                "chardev=qmp"));
        if (keys != null) {
            command.addAll(NbdTls.serverArguments(keys));
        }
        return Daemon.hold(log, KEEP_BUFFERS, command);
    }
}
