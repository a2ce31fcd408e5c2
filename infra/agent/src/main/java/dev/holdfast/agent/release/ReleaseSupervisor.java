package dev.holdfast.agent.release;

import static java.util.Objects.requireNonNull;

import dev.holdfast.agent.process.SupervisorProtocol;
import dev.holdfast.agent.store.DataDirectory;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.value.Version;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs the agent of whichever release the node is on, as its child, since an agent cannot watch its own successor fail.
 * A release on trial gets one start: if its agent ends, hangs, or is not accepted in time, the last release runs again. Any
 * other agent's end is the supervisor's too.
 */
public final class ReleaseSupervisor {
    private static final Duration LOOK_PAUSE = Duration.ofMillis(200);
    private static final Duration STOPPING = Duration.ofSeconds(10);

    private final Path data;
    private final Class<?> ownAgent;
    private final List<String> arguments;
    private final String ownVersion;
    private final Duration startPatience;
    private @Nullable Process child;
    private boolean stopping;

    public ReleaseSupervisor(
            Path data, Class<?> ownAgent, List<String> arguments, String ownVersion, Duration startPatience) {
        this.data = data.toAbsolutePath();
        this.ownAgent = ownAgent;
        this.arguments = arguments;
        this.ownVersion = ownVersion;
        this.startPatience = startPatience;
    }

    /** Without a supervisor, a node that was upgraded would quietly run another version. */
    public static void requireNotNeeded(Path data) throws IOException {
        String release = Files.isDirectory(data) ? ReleaseRecord.read(data).current() : null;
        if (release != null) {
            throw new UnusableException("This node runs the release in " + release
                    + ", which takes --releases. To run this program instead, delete " + ReleaseRecord.fileIn(data)
                    + ".");
        }
    }

    /** Returns the last agent's exit status. {@code first} counts only for a node that has not joined yet. */
    public int run(InstalledReleases releases, @Nullable Version first) throws IOException {
        try (FileChannel lock = DataDirectory.lockFile(data, "keeper.lock")) {
            if (first != null && !DataDirectory.hasIdentity(data)) {
                new ReleaseRecord(releases.require(first).directory().toString(), null, null).write(data);
            }
            Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
            String lastEnd = "The node's supervisor was restarted.";
            while (lock.isOpen()) {
                ReleaseRecord record = ReleaseRecord.read(data);
                if (record.trial() != null && !record.trialIs(ReleaseRecord.Phase.REQUESTED)) {
                    Log.info("The release on trial has failed, so the last one runs again. " + lastEnd);
                    record = record.failed(lastEnd).write(data);
                }
                if (record.trial() != null) {
                    lastEnd = runTrial(record.with(ReleaseRecord.Phase.STARTING).write(data));
                    if (ReleaseRecord.read(data).trial() != null) {
                        continue;
                    }
                } else {
                    start(record.current()).onExit().join();
                }
                int status = requireNonNull(child).exitValue();
                if (status != SupervisorProtocol.SWITCH) {
                    return status;
                }
            }
        }
        throw new IOException("The supervisor has lost its lock.");
    }

    /** Returns how the agent ended. */
    private String runTrial(ReleaseRecord record) throws IOException {
        Process agent;
        try {
            agent = start(requireNonNull(record.trial()).directory());
        } catch (IOException | UnusableException e) {
            return Log.describe(e);
        }
        Deadline deadline = Deadline.in(startPatience);
        while (agent.isAlive() && ReleaseRecord.read(data).trialIs(ReleaseRecord.Phase.STARTING)) {
            if (deadline.passed()) {
                agent.destroyForcibly().onExit().join();
                return "Its agent did not start within " + startPatience.toSeconds() + " s.";
            }
            Threads.pause(LOOK_PAUSE);
        }
        if (fallsSilent(agent)) {
            agent.destroyForcibly().onExit().join();
            return "Its agent hung.";
        }
        return "Its agent ended with status " + agent.onExit().join().exitValue() + ".";
    }

    /** Watches the agent until it ends, or its trial does. */
    boolean fallsSilent(Process agent) throws IOException {

        String last = SupervisorProtocol.readHeartbeat(data);
        Deadline deadline = Deadline.in(startPatience);
        while (agent.isAlive() && ReleaseRecord.read(data).trialIs(ReleaseRecord.Phase.STARTED)) {
            String now = SupervisorProtocol.readHeartbeat(data);
            if (!now.equals(last)) {
                last = now;
                deadline = Deadline.in(startPatience);
            } else if (deadline.passed()) {
                return true;
            }
            Threads.pause(LOOK_PAUSE);
        }
        return false;
    }

    private synchronized Process start(@Nullable String directory) throws IOException {
        if (stopping) {
            throw new IOException("The supervisor is stopping.");
        }
        Release release = directory == null ? null : whole(Path.of(directory));
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(
                release == null
                        ? List.of("-cp", System.getProperty("java.class.path"), ownAgent.getName())
                        : List.of("-jar", release.agent().toString()));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
        Map<String, String> environment = builder.environment();
        environment.put(
                SupervisorProtocol.SUPERVISOR_PID,
                Long.toString(ProcessHandle.current().pid()));
        environment.put(SupervisorProtocol.SUPERVISOR_VERSION, ownVersion);
        if (release != null) {
            environment.put(
                    SupervisorProtocol.RELEASE_VERSION, release.version().value());
            environment.put(
                    SupervisorProtocol.STORAGE_DAEMON, release.storageDaemon().toString());
        }
        child = builder.start();
        return child;
    }

    private static Release whole(Path directory) {
        try {
            Release release = Release.at(directory);
            release.flaw().ifPresent(flaw -> {
                throw new UnusableException(flaw);
            });
            return release;
        } catch (UnusableException e) {
            throw new UnusableException(
                    "This node's release, " + directory + ", is damaged: " + Log.describe(e) + " Install it again.", e);
        }
    }

    private synchronized void stop() {
        stopping = true;
        Process agent = child;
        if (agent != null) {
            agent.destroy();
            agent.onExit()
                    .orTimeout(STOPPING.toSeconds(), TimeUnit.SECONDS)
                    .exceptionally(late -> agent.destroyForcibly())
                    .join();
        }
    }
}
