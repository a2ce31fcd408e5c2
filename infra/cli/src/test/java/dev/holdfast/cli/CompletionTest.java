package dev.holdfast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.http.Page;
import dev.holdfast.cli.StandIn.Answer;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompletionTest extends CliFixture {
    @BeforeEach
    void answer() {
        server.on("GET /v1/volumes", Answer.ok(new Page<>(List.of(Samples.healthy()), null)));
        server.on("GET /v1/volumes/data", Answer.ok(Samples.healthy()));
        server.on("GET /v1/nodes", Answer.ok(new Page<>(List.of(Samples.node()), null)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    vol^                                 | volume
    ser^                                 | server
    cluster ring a^                      | adopt
    vol attach data --no^                | --no-headers --no-wait --node
    volume get ^                         | data
    volume get -o json --watch d^        | data
    volume get data ^                    | ''
    volume create ^                      | ''
    volume attach data --node ^          | node-1
    volume attach data --node=n^         | --node=node-1
    volume remove-replica data ^         | node-1 node-2
    volume wait data --for de^           | degraded deleted detached
    volume list -o y^                    | yaml
    volume mount data ^                  | :files
    events --volume ^                    | data
    snapshot delete ^                    | data
            why ^                                | data node-1
    settings set rebuildsP^              | rebuildsPerNode=
    """)
    void theWordAtTheCaretIsCompleted(String line, String candidates) {
        assertThat(run("__complete " + line.replace("^", "")).out().strip().replace('\n', ' '))
                .isEqualTo(candidates);
    }

    @Test
    void namesComeFromTheServerOnTheLineAndItsAbsenceIsSilent() {
        environment.remove("HOLDFAST_URL");
        assertThat(run("__complete node get --url " + server.url() + " ").out()).isEqualTo("node-1\n");
        assertThat(run("__complete node get ")).isEqualTo(new Result(0, "", ""));
    }

    @Test
    void bashPassesWholeWordsAndInsertsOnlyItsOwnPartOfOne() throws IOException {
        String tab = """
   holdfast() { [[ $* == '__complete volume attach --url=http://a:1 --node=n' ]] && echo --node=node-1; }
   COMP_LINE='holdfast volume attach --url=http://a:1 --node=n'
   COMP_POINT=${#COMP_LINE}
   _holdfast holdfast n =
   echo "${COMPREPLY[*]}"
   """;
        Process bash = new ProcessBuilder("bash", "-c", run("completion bash").out() + tab)
                .redirectErrorStream(true)
                .start();
        assertThat(new String(bash.getInputStream().readAllBytes(), UTF_8)).isEqualTo("node-1\n");
    }
}
