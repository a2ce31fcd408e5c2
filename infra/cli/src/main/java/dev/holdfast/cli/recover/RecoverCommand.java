package dev.holdfast.cli.recover;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.http.ChangeResult;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.TargetRequest;
import dev.holdfast.api.recovery.RecoverRequest;
import dev.holdfast.api.recovery.RecoveryPlan;
import dev.holdfast.api.recovery.RecoveryPlan.Part;
import dev.holdfast.cli.backup.StoredLogOptions;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.recovery.HistorySource;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.host.file.FileErrors;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code holdfast recover}. It changes nothing without {@code --confirm}. */
@Command(
        name = "recover",
        aliases = "restore",
        sortOptions = false,
        description = "Go on after the database was restored or lost. Without --confirm, it only shows the plan.",
        footer = {
            "%nWithout a --from option it takes the database's own log, or if that is empty, the disks alone.",
            "%nExamples:",
            "  holdfast recover",
            "  holdfast recover --from-target s3://backups/holdfast --passphrase-file passphrase.txt",
            "  holdfast recover --from-export audit.jsonl --confirm plan-4f1c09a2b7de",
            "  holdfast recover --without node-3"
        })
public final class RecoverCommand implements Runnable {
    /** For agents that are just coming back. */
    private static final Duration GATHERING = Duration.ofSeconds(5);

    private final Context context;

    @Mixin
    StoredLogOptions stored = new StoredLogOptions();

    @Option(
            names = "--from-export",
            paramLabel = "FILE",
            description = "Fill the empty database from 'holdfast audit export'.")
    @Nullable
    Path export;

    @Option(
            names = "--from-topic",
            paramLabel = "TOPIC",
            arity = "0..1",
            fallbackValue = "holdfast.events",
            description = "Fill the empty database from Kafka. Default: holdfast.events.")
    @Nullable
    String topic;

    @Option(names = "--from-disks", description = "Start the empty database anew, from what the nodes record.")
    boolean disks;

    @Option(
            names = "--without",
            paramLabel = "NODE",
            split = ",",
            description = "Go on without this node's report. Repeatable.")
    List<NodeName> without = new ArrayList<>();

    @Option(names = "--accept-loss", description = "Go on although a node that is left out may hold newer data.")
    boolean acceptLoss;

    @Option(
            names = "--confirm",
            paramLabel = "PLAN",
            arity = "0..1",
            fallbackValue = "",
            description = "Carry out the plan with this ID, or without an ID the one that is shown.")
    @Nullable
    String confirm;

    @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for the audit trail.")
    @Nullable
    String reason;

    @Mixin
    ClientOptions options = new ClientOptions();

    public RecoverCommand(Context context) {
        this.context = context;
    }

    @Override
    public void run() {
        HistorySource from = source();
        Connection connection = options.connect(context);
        TargetRequest secrets = stored.isGiven() ? sendStoredLog(connection) : null;
        if (export != null) {
            new ExportUpload(connection).send(export);
        }
        String planId = confirm;
        if (planId == null || planId.isEmpty()) {
            RecoveryPlan plan = gather(connection, from);
            if (planId == null || plan.reason() == null || options.output().isTable()) {
                options.show(context, plan, () -> PlanText.of(plan));
            }
            if (plan.reason() == null) {
                return;
            } else if (planId == null) {
                throw new Failure(ExitCode.REFUSED, "Nothing has been changed. " + PlanText.nextStep(plan));
            }
            planId = plan.id();
        }
        RecoverRequest request = new RecoverRequest(planId, from, topic, without, acceptLoss);
        OperationInfo operation = connection.call(
                client -> client.recover(request, new ChangeOptions(Duration.ofMinutes(10), null, null, reason)));
        options.show(
                context,
                new ChangeResult(operation),
                "Recovered, as " + operation.id() + ". The nodes take orders again.");
        if (from != null) {
            new TargetRenewal(context, connection).run(secrets);
        }
    }

    /** Returns what the target was opened with. */
    private TargetRequest sendStoredLog(Connection connection) {
        try (StoredLogOptions.Opened opened = stored.open(context)) {
            new ExportUpload(connection).send(opened.log());
            return opened.given();
        } catch (IOException e) {
            throw Failure.failed(FileErrors.cause(e) + " Nothing has been changed.");
        }
    }

    private RecoveryPlan gather(Connection connection, @Nullable HistorySource from) {
        Deadline deadline = Deadline.in(GATHERING);
        while (true) {
            RecoveryPlan plan = connection.call(
                    client -> client.recoveryPlan(new RecoverRequest(null, from, topic, without, null)));
            boolean gathered =
                    !plan.nodes().isEmpty() && plan.nodes().stream().noneMatch(node -> node.part() == Part.SILENT);
            if (gathered || plan.reason() == null || deadline.passed()) {
                return plan;
            }
            context.stop().pause(Duration.ofMillis(500));
        }
    }

    private @Nullable HistorySource source() {
        if (Collections.frequency(List.of(stored.isGiven(), export != null, topic != null, disks), true) > 1) {
            throw Failure.badInput(
                    "Give only one of --from-target, --from-export, --from-topic and --from-disks. The disks are read in each case.");
        } else if (export != null || stored.isGiven()) {
            return HistorySource.EXPORT;
        } else if (topic != null) {
            return HistorySource.TOPIC;
        }
        return disks ? HistorySource.DISKS : null;
    }
}
