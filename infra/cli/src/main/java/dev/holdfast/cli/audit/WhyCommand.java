package dev.holdfast.cli.audit;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.value.Times;
import dev.holdfast.projections.audit.AsOf;
import dev.holdfast.projections.audit.Explanation;
import dev.holdfast.projections.audit.Question;
import dev.holdfast.projections.audit.Why;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code holdfast why}. */
@Command(
        name = "why",
        description = "Explain how a volume, a node or an operation came to be as it is, and what it waits on.",
        footer = {
            "%nExamples:",
            "  holdfast why data",
            "  holdfast why db --during March",
            "  holdfast why node node-2 --at '2h ago'",
            "  holdfast why op-4f1c09a2b7de5c3e8a60 --file export.jsonl"
        })
public final class WhyCommand implements Runnable {
    private final Context context;

    @Parameters(
            arity = "1..2",
            paramLabel = "[KIND] NAME",
            hideParamSyntax = true,
            description = "A volume, a node or an operation's ID. Put 'node' first if a volume has had the same name.")
    List<String> words = List.of();

    @Option(
            names = {"--at", "--until"},
            paramLabel = "TIME|POSITION",
            description = "Answer as of then.")
    @Nullable
    String at;

    @Option(names = "--since", paramLabel = "TIME", description = "Tell the history from then on.")
    @Nullable
    String since;

    @Option(
            names = {"--during", "--in"},
            paramLabel = "DAY|MONTH",
            description = "Both: from its start, and as of its end.")
    @Nullable
    String during;

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "How many of the latest entries. Default: 10, or 100 for a period.")
    @Nullable
    Integer limit;

    @Mixin
    HistoryOptions source = new HistoryOptions();

    public WhyCommand(Context context) {
        this.context = context;
    }

    @Override
    public void run() {
        if (during != null && (at != null || since != null)) {
            throw Failure.badInput("--during sets both --since and --at. Give it alone.");
        }
        Subject subject = Subject.parse(words);
        String from = during != null ? during : since;
        Instant start = from == null
                ? null
                : Times.parse(from, Instant.now(), ZoneId.systemDefault()).first();
        Question question = new Question(
                subject.kind(),
                subject.name(),
                HistoryOptions.asOf(during != null ? during : at),
                start,
                requireNonNullElse(limit, Question.defaultLimit(start)));
        Explanation answer = source.ask(
                context,
                trail -> Why.answer(trail, question, trail.last().time()),
                server -> server.why(question.name(), query(question), Explanation.class));
        source.client().show(context, answer, () -> lines(answer, question));
    }

    private static Map<String, @Nullable Object> query(Question question) {
        Map<String, @Nullable Object> query = new TreeMap<>();
        query.put("kind", question.kind());
        query.put("at", question.at().spelled());
        query.put("since", question.since());
        query.put("limit", question.limit());
        return query;
    }

    private List<String> lines(Explanation answer, Question question) {
        List<String> lines = new ArrayList<>();
        if (source.file().isPresent() || !question.at().equals(AsOf.NOW)) {
            lines.add(PastStateText.heading(answer.position(), answer.time()));
        }
        lines.addAll(answer.state());
        if (!answer.waiting().isEmpty()) {
            lines.addAll(List.of("", "Waiting:"));
            answer.waiting().forEach(sentence -> lines.add("  " + sentence));
        }
        lines.add("");
        lines.add(
                answer.history().isEmpty()
                        ? "Nothing happened to it in that period."
                        : answer.omitted() == 0
                                ? "History:"
                                : "History, without " + answer.omitted() + " earlier entries (see --limit):");
        answer.history()
                .forEach(entry -> lines.add("  " + entry.text() + " [position " + entry.position()
                        + (entry.operationId() == null ? "" : ", " + entry.operationId()) + "]"));
        return lines;
    }
}
