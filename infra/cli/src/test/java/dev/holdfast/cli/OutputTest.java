package dev.holdfast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.holdfast.api.http.Page;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.StandIn.Answer;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.StatusLine;
import dev.holdfast.cli.program.Terminal;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.summary.VolumeInfo;
import java.io.PrintWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;

class OutputTest extends CliFixture {
    private static final String VOLUMES = "GET /v1/volumes";

    private static Answer page(Object... items) {
        return Answer.ok(new Page<>(List.of(items), null));
    }

    private static VolumeInfo labelled(Map<String, String> labels) {
        return Samples.volume(Samples.VOLUME, labels, false, null);
    }

    @Test
    void yamlSaysWhatJsonSaysWhateverTheText() {
        List<String> pieces = List.of(
                "no",
                "n",
                "null",
                "~",
                "1",
                "0o7",
                "e3",
                ":",
                " ",
                "#",
                "-",
                "\n",
                "\"",
                "'",
                "\\",
                "é",
                "\033",
                "" + (char) 0x202e,
                "2026-01-01",
                "true",
                "*",
                "{");
        Random random = new Random(7);
        Map<String, String> labels = new HashMap<>();
        Supplier<String> text = () -> random.ints(random.nextInt(3), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(joining());
        IntStream.range(0, 500).forEach(unused -> labels.put(text.get(), text.get()));
        server.on("GET /v1/volumes/data", Answer.ok(labelled(labels)));
        String yaml = run("volume get data -o yaml").out();
        assertThat(yaml).startsWith("name: data\n");
        assertThat(new Yaml().<Object>load(yaml))
                .isEqualTo(Json.read(run("volume get data -o json").out().getBytes(UTF_8), Object.class));
    }

    @Test
    void namesAndRowsWithoutHeadersSuitAPipe() {
        server.on(VOLUMES, page(Samples.healthy()));
        assertThat(run("volume list -o name").out()).isEqualTo("data\n");
        assertThat(run("volume list --no-headers").out()).hasLineCount(1).startsWith("data ");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    team=search              | true
    team==search             | true
    team=Search              | false
    team!=search             | false
    tier!=cold               | true
    team                     | true
    !team                    | false
    !tier,team               | true
    team=search,tier         | false
    empty=                   | true
    tier=                    | false
    team in (a, search),team | true
    team notin (a,search)    | false
    tier notin (a)           | true
    tier in (a)              | false
    """)
    void aSelectorChoosesByLabel(String selector, boolean chosen) {
        server.on(VOLUMES, page(labelled(Map.of("team", "search", "empty", ""))));
        assertThat(Cli.run(context(), "volume", "list", "-o", "name", "-l", selector))
                .isZero();
        assertThat(out.toString()).isEqualTo(chosen ? "data\n" : "");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a,,b", "=b", "!a=b", "a(b)"})
    void aMalformedSelectorSelectsNothing(String selector) {
        assertOneLine(run("volume list --selector=" + selector), ExitCode.BAD_INPUT, "key=value");
    }

    @Test
    void nodesAreChosenByZoneAndTag() {
        server.on("GET /v1/nodes", page(Samples.node()));
        assertThat(run("node list -o name -l zone=rack-1,ssd").out()).isEqualTo("node-1\n");
        assertThat(run("node list -o name -l zone=rack-1 -l !ssd").out()).isEmpty();
    }

    @Test
    void aWatchedListPrintsWhatChangesAndWhatGoes() {
        server.on(VOLUMES, page(Samples.rebuilding(1)), page(Samples.rebuilding(2)), page(Samples.healthy()), page());
        CompletableFuture<Result> watching = CompletableFuture.supplyAsync(() -> run("volume list -w"));
        await().until(() -> out.toString().contains("gone"));
        stop.request();
        assertThat(watching.join().out())
                .matches("NAME .*\ndata .* degraded .*\ndata .* healthy .*\ndata .* healthy .*\\(gone\\)\n");
    }

    @Test
    void aWatchedOperationIsPrintedUntilItEnds() {
        server.on(
                "GET /v1/operations/" + Samples.OPERATION,
                Answer.ok(Samples.operation(OperationState.RUNNING)),
                Answer.ok(Samples.operation(OperationState.SUCCEEDED)));
        assertThat(run("operation get " + Samples.OPERATION + " -w -o yaml")
                        .out()
                        .lines()
                        .filter(line -> line.matches("---|state:.*")))
                .containsExactly("---", "state: running", "---", "state: succeeded");
    }

    @Test
    void aPersonSeesABarThatIsGoneBeforeTheResult() {
        server.on("GET /v1/volumes/data", Answer.ok(Samples.rebuilding(256)), Answer.ok(Samples.healthy()));
        PrintWriter screen = new PrintWriter(out);
        Cli.run(
                new Context(
                        new Terminal(screen, screen, new StatusLine(screen, true), true),
                        environment,
                        "holdfast",
                        stop),
                "volume",
                "wait",
                "data");
        assertThat(out.toString())
                .contains("[######------------------] ", "25%")
                .endsWith("\r\033[KVolume data is healthy.\n")
                .containsOnlyOnce("\n");
    }
}
