package dev.holdfast.agent.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.agent.order.CopyTracker;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.order.Step;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.api.agent.BackupProtocol;
import dev.holdfast.api.client.AgentClient;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.host.process.ProgramRunner;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs each task on a backup target in a process of its own, at a low priority. So neither a slow target nor its buffers can hold up the
 * engine or the agent, and an order that is given up ends at once.
 */
public final class BackupWorkers {
    /** For each target, so that a slow one holds up no other. Restores have places of their own, since someone waits for them. */
    private static final int PLACES = 2;

    private static final int MOST_DEATHS = 3;
    private static final Duration GLANCE = Duration.ofMillis(100);
    private static final List<String> FLAGS =
            List.of("-Xms160m", "-Xmx160m", "-XX:-UsePerfData", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError");

    private final AgentClient server;
    private final boolean privateLink;
    private final CopyTracker copies;
    private final Map<Lane, Semaphore> places = new ConcurrentHashMap<>();

    private record Lane(TargetName target, boolean restores) {}

    /** @param privateLink whether nobody can read what the server sends */
    public BackupWorkers(AgentClient server, boolean privateLink, CopyTracker copies) {
        this.server = server;
        this.privateLink = privateLink;
        this.copies = copies;
    }

    /** The handler, but for a target's own orders, which touch nothing on this node. */
    public Step.Handler before(Step.Handler handler) {
        return delivery -> {
            Order order = delivery.order();
            if (order instanceof Order.CleanUpTarget cleanUp) {
                return background(delivery, new Task.CleanUp(cleanUp.volumeId(), cleanUp.delete()));
            }
            return order instanceof Order.ReadBackup read
                    ? background(delivery, new Task.Verify(new BackupRef(read.volumeId(), read.backupId())))
                    : handler.begin(delivery);
        };
    }

    public Step background(Delivery delivery, Task task) {
        return new Step.Background(wanted -> run(delivery, task, wanted));
    }

    public Outcome run(Delivery delivery, Task task, BooleanSupplier wanted) throws IOException, OrderFailedException {
        if (!privateLink) {
            throw new OrderFailedException(
                    "It reaches the server over plain HTTP, so it does not ask for the target's secrets. Give its agent an https URL.");
        }
        Order.WithTarget order = (Order.WithTarget) delivery.order();
        Semaphore lane = places.computeIfAbsent(
                new Lane(order.target(), task instanceof Task.Restore), unused -> new Semaphore(PLACES, true));
        lane.acquireUninterruptibly();
        try {
            for (int deaths = 1; ; deaths++) {
                requireWanted(wanted);
                Task.Assignment assignment = new Task.Assignment(accessFor(delivery), task);
                StringBuilder lastWords = new StringBuilder();
                Outcome outcome = attempt(assignment, order.operationId(), wanted, lastWords);
                requireWanted(wanted);
                if (outcome instanceof Outcome.Failed failed) {
                    throw new OrderFailedException(failed);
                } else if (outcome != null) {
                    return outcome;
                } else if (deaths == MOST_DEATHS) {
                    throw new OrderFailedException("Its backup worker died " + deaths + " times. " + lastWords);
                }
            }
        } finally {
            copies.forget(order.operationId());
            lane.release();
        }
    }

    private BackupProtocol.Access accessFor(Delivery delivery) throws OrderFailedException {
        try {
            return server.access(new BackupProtocol.Ask(delivery.id()));
        } catch (ProblemException e) {
            e.rethrowUnless(RefusalCode.TARGET_NOT_FOUND, RefusalCode.TARGET_FAILED);
            throw new OrderFailedException(FailureCode.TARGET_FAILED, Log.describe(e));
        }
    }

    /** Null if the worker died. */
    private @Nullable Outcome attempt(
            Task.Assignment assignment, OperationId operation, BooleanSupplier wanted, StringBuilder lastWords)
            throws IOException {
        Process worker = ProgramRunner.builder(command())
                .redirectInput(ProcessBuilder.Redirect.PIPE)
                .start();
        Threads.spare().execute(() -> {
            while (worker.isAlive() && wanted.getAsBoolean()) {
                Threads.pause(GLANCE);
            }
            worker.toHandle().destroyForcibly();
        });
        try (BufferedReader output = worker.inputReader(UTF_8);
                BufferedWriter input = worker.outputWriter(UTF_8)) {
            input.write(Json.text(assignment) + "\n");
            input.flush();
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                if (line.startsWith("{")) {
                    Task.Report report = Json.read(line.getBytes(UTF_8), Task.Report.class);
                    if (report.outcome() != null) {
                        return report.outcome();
                    }
                    copies.measure(operation, report.done(), report.whole());
                } else if (!line.startsWith("\t")) {
                    Log.info(operation, "The backup worker says: " + line);
                    lastWords.replace(0, lastWords.length(), line);
                }
            }
            return null;
        } finally {
            worker.destroyForcibly().onExit().join();
        }
    }

    private static List<String> command() {
        List<String> command = new ArrayList<>(List.of(
                "nice",
                "env",
                "LC_ALL=C.UTF-8",
                Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(FLAGS);
        Stream.of(System.getenv().getOrDefault("HOLDFAST_BACKUP_JAVA_OPTS", "").split("\\s+"))
                .filter(option -> !option.isEmpty())
                .forEach(command::add);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), WorkerMain.class.getName()));
        return command;
    }

    private static void requireWanted(BooleanSupplier wanted) throws IOException {
        if (!wanted.getAsBoolean()) {
            throw new IOException("The order is no longer open.");
        }
    }
}
