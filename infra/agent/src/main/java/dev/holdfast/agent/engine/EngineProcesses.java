package dev.holdfast.agent.engine;

import dev.holdfast.agent.process.Daemon;
import dev.holdfast.agent.process.StorageProcesses;
import dev.holdfast.agent.store.DataDirectory;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.store.SocketDirectory;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.host.file.LogTail;
import dev.holdfast.host.process.DaemonThreads;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The node's engine: adopts it, starts it when it is not there, and stops it. Across a change of release the old engine runs on beside
 * the new one, and each attachment moves at its next epoch.
 */
public final class EngineProcesses {
    private static final Duration STOPPING = Duration.ofSeconds(3);
    private static final Duration START_PAUSE = Duration.ofSeconds(1);
    private static final String NAME = "engine";

    private final Path root;
    private final Path sockets;
    private final String version;
    private volatile List<EngineProcess> engines;
    private @Nullable Consumer<EngineProcess> listener;
    private Deadline nextStart = Deadline.in(Duration.ZERO);
    private boolean ended;

    record Stored(List<EngineProcess.Stored> engines) {}

    public EngineProcesses(DataDirectory data, SocketDirectory sockets, String version) throws IOException {
        this.root = data.root();
        this.sockets = sockets.path();
        this.version = version;
        StorageProcesses processes = new StorageProcesses(root, this.sockets);
        engines =
                StateFile.readOrForget(recordFile(), Stored.class, "The engine is replaced, as if it had crashed.")
                        .stream()
                        .flatMap(stored -> stored.engines().stream())
                        .filter(stored -> !processes.isForeign(stored.process(), root))
                        .map(stored -> new EngineProcess(stored, this.sockets))
                        .toList();
        processes.endUnknown(NAME, engines.stream().map(EngineProcess::process).collect(Collectors.toSet()));
    }

    /** From now on, {@code whenHeard} gets each engine whenever that has reported, and once it is dead. */
    public synchronized void watch(Consumer<EngineProcess> whenHeard) {
        listener = whenHeard;
        running().forEach(this::startWatching);
    }

    public List<EngineProcess> running() {
        return engines.stream().filter(engine -> engine.process().alive()).toList();
    }

    /** Empty for an engine that has been replaced, and for one that 0.3.0 started, which is a storage daemon. */
    public Optional<EngineProcess> find(ProcessId process) {
        return engines.stream()
                .filter(engine -> engine.process().equals(process))
                .findFirst();
    }

    public boolean isOfThisRelease(ProcessId process) {
        return find(process).filter(this::isOfThisRelease).isPresent();
    }

    /** This release's engine, which is started if need be. It may not listen yet. */
    public synchronized EngineProcess ensure() throws IOException {
        if (ended) {
            throw new IOException("The node's storage has been stopped.");
        }
        Optional<EngineProcess> running =
                running().stream().filter(this::isOfThisRelease).findFirst();
        EngineProcess engine = running.isPresent() ? running.get() : start();
        if (running.isEmpty() || !engine.equals(engines.get(engines.size() - 1))) {
            store(Stream.concat(running().stream().filter(other -> !other.equals(engine)), Stream.of(engine))
                    .toList());
        }
        return engine;
    }

    /** Stops the engines of other releases, once they serve nothing. */
    public synchronized void stopUnused(Set<ProcessId> inUse) throws IOException {
        for (EngineProcess engine : running()) {
            if (!isOfThisRelease(engine) && !inUse.contains(engine.process())) {
                end(engine);
            }
        }
    }

    /** For good: this agent starts no other. */
    public synchronized void stop() throws IOException {
        ended = true;
        for (EngineProcess engine : engines) {
            end(engine);
        }
        Files.deleteIfExists(pidFile());
        StateFile.delete(recordFile());
    }

    /** It takes a dead predecessor's name, under which the frontends are already trying to connect. */
    private EngineProcess start() throws IOException {
        if (!nextStart.passed()) {
            throw new IOException("The engine has ended as soon as it started. " + new LogTail(log()).lastLine());
        }
        nextStart = Deadline.in(START_PAUSE);
        List<EngineProcess> others = running();
        String name = Stream.concat(
                        engines.stream()
                                .filter(this::isOfThisRelease)
                                .map(dead -> dead.stored().name()),
                        Stream.iterate(1, next -> next + 1)
                                .limit(others.size() + 1L)
                                .map(number -> number == 1 ? NAME : NAME + "-" + number))
                .filter(each ->
                        others.stream().noneMatch(other -> other.stored().name().equals(each)))
                .findFirst()
                .orElseThrow();
        try (Daemon daemon = Daemon.hold(log(), "", EngineCommand.of(root, sockets, name))) {
            EngineProcess engine = new EngineProcess(new EngineProcess.Stored(daemon.id(), name, version), sockets);
            store(Stream.concat(others.stream(), Stream.of(engine)).toList());
            daemon.release();
            startWatching(engine);
            return engine;
        }
    }

    /** The last one is the current one. */
    private void store(List<EngineProcess> next) throws IOException {
        if (!next.equals(engines)) {
            StateFile.write(
                    recordFile(),
                    new Stored(next.stream().map(EngineProcess::stored).toList()));
            Directories.writePid(pidFile(), next.get(next.size() - 1).process().pid());
            engines = next;
        }
    }

    private void end(EngineProcess engine) throws IOException {
        engine.process().terminate(STOPPING);
        Files.deleteIfExists(engine.socket());
        Files.deleteIfExists(
                EngineProcess.controlSocket(sockets, engine.stored().name()));
        Files.deleteIfExists(root.resolve(engine.stored().name() + ".jar"));
    }

    private void startWatching(EngineProcess engine) {
        Consumer<EngineProcess> whenHeard = listener;
        if (whenHeard != null) {
            DaemonThreads.executor("engine watch").execute(() -> {
                engine.watch(whenHeard);
                whenHeard.accept(engine);
            });
        }
    }

    private boolean isOfThisRelease(EngineProcess engine) {
        return engine.stored().version().equals(version);
    }

    private Path recordFile() {
        return root.resolve("engine.json");
    }

    private Path pidFile() {
        return root.resolve("engine.pid");
    }

    private Path log() {
        return root.resolve("engine.log");
    }
}
