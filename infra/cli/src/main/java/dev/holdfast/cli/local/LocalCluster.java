package dev.holdfast.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.JoinToken;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.text.Durations;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * A server and its agents as child processes, on loopback.
 *
 * <p>Starting is: lock the directory, end what a killed run left, check the ports, start the server, get a join token,
 * start the agents, wait until all have reported. Closing ends whatever had been started, at any point of that.
 */
public final class LocalCluster implements AutoCloseable {
    private static final Duration START_PATIENCE = Duration.ofMinutes(5);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
    private static final Duration TOKEN_RENEWAL = Duration.ofMinutes(20);
    private static final int PROBE_TIMEOUT_MILLIS = 2_000;

    private final Context context;
    private final DataDirectory directory;
    private final DirectoryLock lock;
    private final ClusterPrograms programs;
    private final RunningCluster identity;
    private final List<ProgramSupervisor> supervisors = new ArrayList<>();
    private final Set<String> supervised = new HashSet<>();
    private Deadline tokenDue = Deadline.in(TOKEN_RENEWAL);

    private LocalCluster(Context context, DirectoryLock lock, ClusterPrograms programs) {
        this.context = context;
        this.directory = programs.directory();
        this.lock = lock;
        this.programs = programs;
        this.identity = new RunningCluster(
                Ports.url(programs.ports().http()), directory.root().toString(), ProcessId.current());
    }

    /** Makes every check that needs no new process. */
    public static LocalCluster prepare(Context context, ClusterRequest request) throws IOException {
        DataDirectory directory = request.directory();
        DirectoryLock lock = DirectoryLock.take(directory);
        try {
            new Shutdown(context, directory).endEarlierRun();
            lock.requireNoServer(context.stop());
            ClusterPrograms programs =
                    new ClusterPrograms(context, directory, request.ports().requireFree(), ClusterSize.of(request));
            return new LocalCluster(context, lock, programs);
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    /** Returns when the cluster is ready. */
    public void start() {
        programs.size().rememberIn(directory);
        StateFiles.write(directory.runningCluster(), Json.write(identity));
        supervisors.add(ProgramSupervisor.start(programs.server(), () -> true));
        await("the server did not answer", () -> answers("/q/health/live") && fetchJoinToken());
        startNewAgents();
        await("not all nodes had reported", () -> answers("/q/health/ready"));
        supervisors.forEach(ProgramSupervisor::neverGiveUp);
    }

    /** Starts the agent of each node that has been added, and keeps a join token ready for it. */
    void tend() {
        if (tokenDue.passed() && fetchJoinToken()) {
            tokenDue = Deadline.in(TOKEN_RENEWAL);
        }
        startNewAgents().forEach(ProgramSupervisor::neverGiveUp);
    }

    private List<ProgramSupervisor> startNewAgents() {
        List<ProgramSupervisor> started = programs.agents().stream()
                .filter(agent -> supervised.add(agent.name()))
                .map(agent -> ProgramSupervisor.start(agent, () -> !directory.wasRemoved(new NodeName(agent.name()))))
                .toList();
        supervisors.addAll(started);
        return started;
    }

    public RunningCluster identity() {
        return identity;
    }

    public Ports ports() {
        return programs.ports();
    }

    ClusterSize size() {
        return programs.size();
    }

    private void await(String otherwise, BooleanSupplier condition) {
        boolean reached = context.stop().poll(START_PATIENCE, POLL_INTERVAL, () -> {
            supervisors.forEach(ProgramSupervisor::requireHope);
            return condition.getAsBoolean();
        });
        if (!reached) {
            throw new Failure(
                    ExitCode.TIMED_OUT,
                    "After " + Durations.format(START_PATIENCE) + ", " + otherwise + ". See the logs in "
                            + directory.logs());
        }
    }

    private boolean answers(String path) {
        try {
            HttpURLConnection probe =
                    (HttpURLConnection) identity.url().resolve(path).toURL().openConnection(Proxy.NO_PROXY);
            probe.setConnectTimeout(PROBE_TIMEOUT_MILLIS);
            probe.setReadTimeout(PROBE_TIMEOUT_MILLIS);
            try {
                return probe.getResponseCode() == HttpURLConnection.HTTP_OK;
            } finally {
                probe.disconnect();
            }
        } catch (IOException e) {
            return false;
        }
    }

    private boolean fetchJoinToken() {
        JoinToken token;
        try {
            token = identity.client().createJoinToken();
        } catch (UncheckedIOException e) {
            return false;
        } catch (ProblemException e) {
            if (e.problem().retryable()) {
                return false;
            }
            throw e;
        }
        StateFiles.write(directory.joinToken(), (token.token() + "\n").getBytes(UTF_8));
        return true;
    }

    @Override
    public void close() throws IOException {
        supervisors.forEach(ProgramSupervisor::release);
        try (lock) {
            StateFiles.discard(directory.runningCluster());
            List<String> troubles = new Shutdown(context, directory).endAll(programs);
            StateFiles.discard(directory.joinToken());
            if (!troubles.isEmpty()) {
                throw Failure.failed("The stop was not clean: " + String.join("; ", troubles) + ". See the logs in "
                        + directory.logs());
            }
        }
    }
}
