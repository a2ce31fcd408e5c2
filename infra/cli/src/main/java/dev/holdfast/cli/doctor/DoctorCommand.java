package dev.holdfast.cli.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.agent.DoctorReport;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.text.Output;
import dev.holdfast.cli.text.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Unmatched;

/** {@code holdfast doctor}. The agent does the checking, so that its settings are read by the code that will use them. */
@Command(
        name = "doctor",
        customSynopsis = "holdfast doctor [--config FILE] [AGENT'S FLAG]... [-o FORMAT]",
        description = "Check that this machine can be a node. It changes nothing.",
        footer = {
            "%nIt takes the flags of 'holdfast agent', and checks the directories, address and servers that they name.",
            "Run it as the agent's user. It exits 1 if a check fails, and 0 if there are only warnings.",
            "%nExamples:",
            "  holdfast doctor",
            "  holdfast doctor --config /etc/holdfast/agent.conf",
            "  holdfast doctor --data-dir /var/lib/holdfast --disk /mnt/ssd --address 10.0.0.2"
        })
public final class DoctorCommand implements Callable<Integer> {
    private final Context context;

    @Option(names = "--config", paramLabel = "FILE", description = "The agent's settings file.")
    @Nullable
    Path config;

    @Unmatched
    List<String> agentFlags = new ArrayList<>();

    @Mixin
    Output output = new Output();

    public DoctorCommand(Context context) {
        this.context = context;
    }

    @Override
    public Integer call() throws IOException {
        DoctorReport report = examine();
        output.show(context.terminal(), report, () -> {
            Table table = new Table().row("CHECK", "RESULT", "DETAIL");
            report.checks().forEach(check -> table.row(check.name(), check.result(), check.detail()));
            return table.lines().stream().skip(output.hasHeaders() ? 0 : 1).toList();
        });
        List<String> failed = report.checks().stream()
                .filter(check -> check.result() == DoctorReport.Result.FAILED)
                .map(DoctorReport.Check::name)
                .distinct()
                .toList();
        if (!failed.isEmpty()) {
            throw Failure.failed("This machine is not ready to be a node. See: " + String.join(", ", failed) + ".");
        }
        return ExitCode.DONE.status();
    }

    private DoctorReport examine() throws IOException {
        List<String> command = new ArrayList<>(List.of(context.launcher(), "agent", "--examine"));
        if (config != null) {
            command.add("--config=" + config);
        }
        command.addAll(agentFlags);
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().putAll(context.environment());
        Process agent = builder.start();
        agent.getOutputStream().close();
        List<String> lines = agent.inputReader(UTF_8).lines().toList();
        // A checkout's launcher may have built the agent first, and said so.
        String last = lines.isEmpty() ? "The agent printed nothing." : lines.get(lines.size() - 1);
        if (agent.onExit().join().exitValue() != 0 || !last.startsWith("{")) {
            throw Failure.badInput(last.replaceFirst("^holdfast( agent)?: ", ""));
        }
        return Json.read(last, DoctorReport.class);
    }
}
