package dev.holdfast.cli.image;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.TransferInfo;
import dev.holdfast.api.http.TransferKey;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.operation.Change;
import dev.holdfast.cli.operation.OperationText;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.program.StopSignal;
import dev.holdfast.cli.text.Durations;
import dev.holdfast.cli.text.ProgressText;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.summary.Progress;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The client's part in an import or an export: start the operation, wait until a node serves it, run {@code qemu-img} while
 * renewing the lease, and finish. Closed before that, it cancels the operation. If the server cannot be told, the lease runs out.
 */
public final class Transfer implements AutoCloseable {
    private static final Pattern PERCENT = Pattern.compile("\\((\\d+)\\.\\d+/100%\\)");
    private static final Duration READY_INTERVAL = Duration.ofMillis(25);
    private static final Duration SLOW_INTERVAL = Duration.ofMillis(200);
    private static final Duration REPORT_INTERVAL = Duration.ofSeconds(1);
    private static final Duration CANCEL_PATIENCE = Duration.ofSeconds(30);
    private static final int RENEWALS_PER_LEASE = 4;

    private final Context context;
    private final Change change;
    private final Connection connection;
    private final OperationId id;
    private boolean settled;
    private @Nullable String digest;

    public Transfer(Context context, Change change, BiFunction<HoldfastClient, ChangeOptions, OperationInfo> request) {
        this.context = context;
        this.change = change;
        this.connection = change.connection();
        this.id = change.start(request).id();
    }

    /** {@code arguments} are those of {@code qemu-img convert}, given the name of the node's export. It is the first of {@code phases} equal ones. */
    public void copy(String title, int phases, Function<String, List<String>> arguments) throws IOException {
        TransferInfo transfer = awaitServed();
        digest = transfer.digest();
        try (RemoteImage remote = new RemoteImage(transfer)) {
            if (transfer.tls()) {
                remote.use(context, key());
            }
            List<String> command = new ArrayList<>(List.of("convert", "-p"));
            command.addAll(remote.arguments());
            command.addAll(arguments.apply(remote.spec()));
            QemuImg.Ending ending = convert(title, phases, command, Duration.ofSeconds(transfer.leaseSeconds()));
            if (ending.status() != 0) {
                requireRunning(connection.call(client -> client.operation(id, Duration.ZERO)));
                throw Failure.failed("The copy failed, and nothing of it is kept: "
                        + ending.complaint().replace(remote.spec(), transfer.uri()));
            }
        }
    }

    /** From here an import needs no client, so it goes on if the wait for it times out. */
    public void finishImport(String done) {
        try {
            change.make((client, options) -> client.snapshots().finish(id, options), () -> done);
        } catch (Failure e) {
            settled = e.exitCode() == ExitCode.TIMED_OUT;
            throw e;
        }
        settled = true;
    }

    /** The node hashes first, so that lasting damage there is recorded. The server gives up on a hashing that stands still. */
    public OperationInfo finishExport(Path image, ImageFormat format) throws IOException {
        OperationInfo operation = change.await(
                change.start((client, options) -> client.snapshots().finish(id, options)),
                running -> running.steps().stream()
                        .anyMatch(step -> step.name() == Step.RECHECK_SNAPSHOT && step.endedAt() == null));
        settled = true;
        if (digest != null && !digest.equals(ImageDigest.of(context, image, format))) {
            throw Failure.failed(
                    "The copy differs from the snapshot, and nothing of it is kept. The replica is sound now, so the node's disk, the network or this machine's disk has damaged it on the way. Try again.");
        }
        return operation;
    }

    private TransferInfo awaitServed() {
        Deadline deadline = Deadline.in(change.timeout());
        Deadline report = Deadline.in(REPORT_INTERVAL);
        OperationInfo operation = null;
        while (true) {
            try {
                return connection.call(client -> client.snapshots().transfer(id));
            } catch (ProblemException e) {
                e.rethrowUnless(RefusalCode.NO_TRANSFER);
            }
            Progress before = operation == null ? null : operation.progress();
            operation =
                    connection.call(client -> client.operation(id, report.passed() ? SLOW_INTERVAL : READY_INTERVAL));
            requireRunning(operation);
            Progress checked = operation.progress();
            if (report.passed() && checked != null) {
                context.terminal()
                        .progress(id + ": checking " + ProgressText.of(checked), ProgressText.fraction(checked));
            } else if (report.passed() && operation.waitingOn() != null) {
                context.terminal().progress(id + ": waiting on " + operation.waitingOn(), OptionalDouble.empty());
            }
            if (before != null && checked != null && checked.copiedBytes().exceeds(before.copiedBytes())) {
                deadline = Deadline.in(change.timeout());
            } else if (deadline.passed()) {
                throw new Failure(
                        ExitCode.TIMED_OUT,
                        "Timed out before the copy could begin, waiting on " + operation.waitingOn()
                                + ". Nothing is kept.");
            }
            context.stop().pause(Duration.ZERO);
        }
    }

    private TransferKey key() {
        if (!connection.isPrivate()) {
            throw new Failure(
                    ExitCode.NOT_AUTHORISED,
                    "The node serves by TLS, and its key must not cross a network in the clear. Use the server's https URL.");
        }
        return connection.call(client -> client.snapshots().transferKey(id));
    }

    private QemuImg.Ending convert(String title, int phases, List<String> command, Duration lease) {
        AtomicInteger percent = new AtomicInteger();
        Consumer<String> output =
                line -> PERCENT.matcher(line).results().forEach(match -> percent.set(Integer.parseInt(match.group(1))));
        try (QemuImg copy = new QemuImg(context, command, output)) {
            long began = System.nanoTime();
            Deadline renewal = Deadline.in(lease.dividedBy(RENEWALS_PER_LEASE));
            Deadline report = Deadline.in(REPORT_INTERVAL);
            Deadline stalled = Deadline.in(change.timeout());
            Duration worked = Duration.ZERO;
            for (Optional<QemuImg.Ending> ending = copy.await(); ; ending = copy.await()) {
                if (ending.isPresent()) {
                    return ending.get();
                }
                if (renewal.passed()) {
                    requireRunning(connection.call(client -> client.snapshots().renew(id)));
                    renewal = Deadline.in(lease.dividedBy(RENEWALS_PER_LEASE));
                }
                if (report.passed()) {
                    report = Deadline.in(REPORT_INTERVAL);
                    showProgress(title, percent.get() / phases, Duration.ofNanos(System.nanoTime() - began));
                    Duration workedBefore = worked;
                    worked = copy.cpuTime();
                    if (!worked.equals(workedBefore)) {
                        stalled = Deadline.in(change.timeout());
                    } else if (stalled.passed()) {
                        throw new Failure(
                                ExitCode.TIMED_OUT,
                                "The copy has stood still for " + Durations.format(change.timeout())
                                        + ", and nothing of it is kept. Check the node and the file's disk.");
                    }
                }
            }
        }
    }

    private void showProgress(String title, int percent, Duration taken) {
        String left = "";
        if (percent != 0 && percent < 100) {
            Duration rest = taken.multipliedBy(100L - percent).dividedBy(percent);
            left = ", " + Durations.format(rest.truncatedTo(ChronoUnit.SECONDS)) + " left";
        }
        context.terminal().progress(title + ": " + percent + "%" + left, OptionalDouble.of(percent / 100.0));
    }

    private void requireRunning(OperationInfo operation) {
        if (operation.state() != OperationState.RUNNING || operation.reason() != null) {
            throw Failure.failed(OperationText.summary(operation));
        }
    }

    @Override
    public void close() {
        if (settled) {
            return;
        }
        try {
            OperationInfo ended = connection.call(client -> client.cancel(id, ChangeOptions.waiting(CANCEL_PATIENCE)));
            if (ended.state() == OperationState.SUCCEEDED || ended.state() == OperationState.RUNNING) {
                context.terminal().note(OperationText.summary(ended));
            }
        } catch (Failure | ProblemException | StopSignal.Stopped e) {
            context.terminal()
                    .note(
                            "Operation " + id
                                    + " could not be cancelled. If it still waits for this client, it is undone when its lease runs out.");
        }
    }
}
