package dev.holdfast.cli.audit;

import dev.holdfast.api.audit.BadExportException;
import dev.holdfast.api.audit.Digest;
import dev.holdfast.api.audit.DigestInfo;
import dev.holdfast.api.audit.ExportReader;
import dev.holdfast.api.audit.JobReport;
import dev.holdfast.api.audit.LogCheck;
import dev.holdfast.api.audit.ReplayRequest;
import dev.holdfast.api.audit.VerifyRequest;
import dev.holdfast.api.client.Answers;
import dev.holdfast.api.client.AuditClient;
import dev.holdfast.api.http.LogEntry;
import dev.holdfast.cli.backup.StoredLogOptions;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.text.PathConverter;
import dev.holdfast.commands.event.Breach;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.projections.audit.AsOf;
import dev.holdfast.projections.audit.Explanation;
import dev.holdfast.projections.audit.PastState;
import dev.holdfast.projections.audit.PromiseCheck;
import dev.holdfast.projections.audit.TimeTravel;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code holdfast audit}. */
@Command(
        name = "audit",
        synopsisSubcommandLabel = "COMMAND",
        description = "Look into the past, and export, verify and replay the history.",
        footer = {
            "%nExamples:",
            "  holdfast audit show volume data --at '2h ago'",
            "  holdfast audit export history.jsonl",
            "  holdfast audit verify --file history.jsonl"
        })
public record AuditCommands(Context context) {

    @Command(
            name = "show",
            aliases = {"state", "get"},
            description = "Show a volume, a node or the whole cluster as it stood at a time or position.",
            footer = {
                "%nExamples:",
                "  holdfast audit show volume data --at 2026-03-04",
                "  holdfast audit show --at 120"
            })
    void show(
            @Parameters(
                            arity = "0..2",
                            paramLabel = "[volume NAME | node NAME]",
                            hideParamSyntax = true,
                            description = "Without either, the cluster.")
                    @Nullable
                    List<String> words,
            @Option(names = "--at", paramLabel = "TIME|POSITION", description = "Default: the end of the history.")
                    @Nullable
                    String at,
            @Mixin HistoryOptions source) {
        Optional<Subject> subject = Optional.ofNullable(words)
                .filter(given -> !String.join(" ", given).equalsIgnoreCase("cluster"))
                .map(Subject::parse);
        if (subject.filter(given -> given.kind() == Explanation.Kind.OPERATION).isPresent()) {
            throw Failure.badInput("For an operation, use 'holdfast why ID --at TIME'.");
        }
        VolumeName volume = subject.filter(given -> given.kind() != Explanation.Kind.NODE)
                .map(given -> new VolumeName(given.name()))
                .orElse(null);
        NodeName node = subject.filter(given -> given.kind() == Explanation.Kind.NODE)
                .map(given -> new NodeName(given.name()))
                .orElse(null);
        AsOf asOf = HistoryOptions.asOf(at);
        Map<String, @Nullable Object> query = new TreeMap<>();
        query.put("volume", volume);
        query.put("node", node);
        query.put("at", asOf.spelled());
        PastState state = source.ask(
                context,
                trail -> TimeTravel.to(trail, volume, node, asOf),
                server -> server.state(query, PastState.class));
        source.client().show(context, state, () -> PastStateText.describe(state));
    }

    @Command(
            name = "export",
            description = "Write every event as JSON Lines. It holds no token or key.",
            footer = {
                "%nExamples:",
                "  holdfast audit export history.jsonl.gz",
                "  holdfast audit export history.jsonl.gz --from-target s3://backups/holdfast"
            })
    void export(
            @Parameters(
                            arity = "0..1",
                            paramLabel = "FILE",
                            converter = PathConverter.OrOutput.class,
                            description = "Compressed if it ends in .gz. Default: -, which is standard output.")
                    @Nullable
                    Path file,
            @Option(names = "--force", description = "Replace the file if it exists.") boolean force,
            @Mixin StoredLogOptions stored,
            @Mixin ClientOptions options)
            throws IOException {
        Path named = PathConverter.OrOutput.STANDARD.equals(file) ? null : file;
        if (stored.isGiven()) {
            try (StoredLogOptions.Opened opened = stored.open(context)) {
                if (named == null) {
                    ExportDownload.print(opened.log(), context.terminal());
                } else {
                    showSaved(ExportDownload.save(opened.log(), named, force), named, options);
                }
            }
        } else if (named == null) {
            ExportDownload.print(options.connect(context), context.terminal());
        } else {
            showSaved(ExportDownload.save(options.connect(context), named, force), named, options);
        }
    }

    private void showSaved(LogEntry last, Path file, ClientOptions options) {
        DigestInfo digest = DigestInfo.of(last);
        String wrote = "Wrote " + digest.position() + " events to " + file + ".";
        options.show(context, digest, wrote, "Digest: " + digest.digest());
    }

    @Command(
            name = "digest",
            description = "Print the log's last position and hash, to keep elsewhere for a later verify.",
            footer = {"%nExample:", "  holdfast audit digest >> digests.txt"})
    void digest(@Mixin HistoryOptions source) {
        DigestInfo digest = source.ask(context, trail -> DigestInfo.of(trail.lastEntry()), AuditClient::digest);
        source.client().show(context, digest, digest.digest());
    }

    @Command(
            name = "verify",
            description =
                    "Check the hash chain and the promises, and compare the views with a fresh replay. Exits 1 if anything is wrong.",
            footer = {
                "%nExamples:",
                "  holdfast audit verify --digest-file digests.txt",
                "  holdfast audit verify --file history.jsonl"
            })
    void verify(
            @Parameters(arity = "0..1", paramLabel = "EXPORT", description = "The same as --file.") @Nullable
                    Path named,
            @Mixin DigestOptions digests,
            @Mixin HistoryOptions source)
            throws IOException {
        List<Digest> kept = digests.read();
        if (named != null && source.file().isPresent()) {
            throw Failure.badInput("Name one export.");
        }
        Path file = source.file().orElse(named);
        VerifyRequest request =
                new VerifyRequest(kept.stream().map(Digest::toString).toList());
        JobReport report = file != null
                ? verify(file, kept)
                : source.client().connect(context).call(client -> client.audit().verify(request, this::progress));
        if (!report.breaches().isEmpty()) {
            source.client()
                    .show(
                            context,
                            report,
                            () -> report.breaches().stream()
                                    .map(breach -> breach.check() + ": " + breach.detail())
                                    .toList());
            throw Failure.failed(
                    "The verification failed. " + report.breaches().get(0).detail());
        }
        String verdict = "Verified " + report.position() + " events: the hash chain is whole, "
                + (kept.isEmpty() ? "" : "it matches every digest given, ")
                + (file == null ? "the views equal a fresh replay, " : "the history replays, ")
                + "and no promise was broken.";
        source.client().show(context, report, verdict, "Digest: " + report.digest());
    }

    @Command(
            name = "replay",
            description =
                    "Rebuild views from the log, while the server goes on answering. It sends no order and publishes nothing.",
            footer = {"%nExamples:", "  holdfast audit replay", "  holdfast audit replay volumes operations"})
    void replay(
            @Parameters(
                            arity = "0..*",
                            paramLabel = "VIEW",
                            description = "audit, cluster, nodes, operations, orders or volumes. Default: all.")
                    @Nullable
                    List<String> views,
            @Mixin ClientOptions options) {
        JobReport report = options.connect(context)
                .call(client -> client.audit().replay(new ReplayRequest(views), this::progress));
        String rebuilt = views == null ? "all views" : String.join(", ", views);
        options.show(context, report, "Rebuilt " + rebuilt + " from " + report.position() + " events.");
    }

    private static JobReport verify(Path file, List<Digest> kept) throws IOException {
        PromiseCheck promises = new PromiseCheck();
        LogCheck check = new LogCheck(kept, promises::on);
        try (InputStream in = ExportTrail.open(file)) {
            new ExportReader(in).forEach(check::accept);
            return check.report(true, promises.finish());
        } catch (BadExportException e) {
            return check.report(
                    false, List.of(new Breach("chain", check.position() + 1, String.valueOf(e.getMessage()))));
        } catch (LogCheck.Stuck e) {
            return check.report(false, List.of(e.breach()));
        }
    }

    private void progress(JobReport report) {
        String phase = Answers.word(report.phase());
        long last = Math.max(1, report.last());
        if (report.phase() == JobReport.Phase.REPLAYING) {
            String count =
                    report.position() + " of " + report.last() + " events (" + report.position() * 100 / last + "%)";
            context.terminal().progress(phase + ": " + count, OptionalDouble.of((double) report.position() / last));
        } else {
            String cause = report.phase() == JobReport.Phase.WAITING ? " for another replay or verify to end" : "";
            context.terminal().progress(phase + cause, OptionalDouble.empty());
        }
    }
}
