package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.cli.program.ExitCode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BadInputTest extends CliFixture {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            volume create data                      | --size
            volume create data --size 1,5Gi         | A comma
            volume create ../x --size 1Gi           | not a valid volume name
            volume create data --size 1Gi -l team   | key=value
            volume update data                      | nothing to update
            volume wait data --timeout soon         | 30s, 5m
            volume list -o xml                      | xml
            volume list --url 127.0.0.1:1           | http://
            volume list --data-dir=                 | empty
            volume                                  | remove-replica
            volme list                              | The commands are up, demo, volume
            operation get 12                        | not an ID
            settings set speed=1                    | rebuildsPerNode
            settings set rebuildMiBPerSecond=5M     | whole number
            events --after -1                       | count from 1
            up --port 70000                         | 65535
            up --port 7000 --kafka-port 7000        | both 7000
            up --nodes 0                            | Choose 1 to
            up --node-capacity 20                   | such as 20Gi
            """)
    void aMistakeIsOneLineAndNoRequest(String line, String fix) {
        assertOneLine(run(line), ExitCode.BAD_INPUT, fix);
        assertThat(server.requests).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--help",
                "help volume",
                "volume create -h",
                "settings set --help",
                "events -h",
                "up -h",
                "demo -h"
            })
    void helpHasExamples(String line) {
        Result result = run(line);

        assertThat(result.status()).isZero();
        assertThat(result.out()).containsPattern("Examples?:\n  holdfast ");
    }
}
