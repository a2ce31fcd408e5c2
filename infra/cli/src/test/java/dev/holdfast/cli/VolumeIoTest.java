package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdfast.api.http.Page;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.StandIn.Answer;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.StatusLine;
import dev.holdfast.cli.program.Terminal;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.summary.IoRates;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Size;
import java.io.PrintWriter;
import java.util.List;
import org.junit.jupiter.api.Test;

class VolumeIoTest extends CliFixture {
    private static final String VOLUME = "GET /v1/volumes/data";

    private static VolumeInfo volume(String name, IoRates io) {
        ObjectNode volume = Json.MAPPER.valueToTree(Samples.healthy().withMeasurements(Size.mebibytes(300), io));
        volume.put("name", name).putObject("limits").put("iops", 500).put("bytesPerSecond", "50Mi");
        return Json.MAPPER.convertValue(volume, VolumeInfo.class);
    }

    private static VolumeInfo data(long readIops) {
        return volume("data", new IoRates(readIops, 0, readIops * 4096, 0, 250L, null));
    }

    private static Answer three() {
        return Answer.ok(new Page<>(
                List.of(
                        volume("backup", new IoRates(0, 40, 0, 40 << 20, null, 130_400L)),
                        volume("blank", null),
                        data(400)),
                null));
    }

    @Test
    void topIsOneTableOutsideATerminal() {
        server.on("GET /v1/volumes", three());

        assertThat(run("top").out()).isEqualTo("""
                NAME    NODE    R-IOPS  W-IOPS  READ/S  WRITE/S  R-LAT   W-LAT  USED   SIZE  LIMITS
                data    node-1  400     0       1.6Mi   0B       0.25ms  -      300Mi  1Gi   500IOPS,50Mi/s
                backup  node-1  0       40      0B      40Mi     -       130ms  300Mi  1Gi   500IOPS,50Mi/s
                blank   node-1  -       -       -       -        -       -      300Mi  1Gi   500IOPS,50Mi/s
                """);
        assertThat(run("top --sort Bytes -o name").out()).isEqualTo("backup\ndata\nblank\n");
        assertThat(run("top --sort name -o name").out()).isEqualTo("backup\nblank\ndata\n");
        assertThat(run("top -l team=other -o name").out()).isEmpty();
        assertOneLine(run("top --sort speed"), ExitCode.BAD_INPUT, "speed");
        assertOneLine(run("top --interval 0"), ExitCode.BAD_INPUT, "1s or more");
    }

    @Test
    void topRedrawsATerminalUntilItIsStopped() {
        server.on("GET /v1/volumes", three());
        PrintWriter screen = new PrintWriter(out);
        stop.request();

        int status = Cli.run(
                new Context(
                        new Terminal(screen, screen, new StatusLine(screen, true), true),
                        environment,
                        "holdfast",
                        stop),
                "top");

        assertThat(status).isEqualTo(ExitCode.INTERRUPTED.status());
        assertThat(out.toString())
                .contains("\033[H", "3 attached, by iops", "\033[Bdata ")
                .doesNotContain("\n");
    }

    @Test
    void getShowsTheRatesAndAWatchTakesThemForNoChange() {
        server.on(VOLUME, Answer.ok(data(400)));
        assertThat(run("volume get data").out().replaceAll(" +", " "))
                .contains(
                        "Used: 300Mi",
                        "Limits: 500 IOPS, 50Mi/s",
                        "Reads: 400 IOPS, 1.6Mi/s, 0.25ms each\n",
                        "Writes: 0 IOPS, 0B/s\n");

        server.on(VOLUME, Answer.ok(data(400)), Answer.ok(data(7)), Answer.refusal(RefusalCode.VOLUME_NOT_FOUND));
        assertThat(run("volume get data --watch -o json").out()).hasLineCount(1);
    }

    @Test
    void anUpdateOfOneLimitKeepsTheOther() {
        Answer succeeded = Answer.change(Samples.operation(OperationState.SUCCEEDED));
        server.on(VOLUME, Answer.ok(data(0)));
        server.on("PUT /v1/volumes/data", succeeded);
        server.on("PATCH /v1/volumes/data", succeeded);

        run("volume create data --size 1Gi --limit-bytes-per-second 2MiB");
        run("volume update data --limit-iops 0");
        run("volume update data --replicas 2");

        assertThat(server.changes())
                .extracting(request -> request.body().path("limits").toString())
                .containsExactly(
                        "{\"iops\":null,\"bytesPerSecond\":2097152}",
                        "{\"iops\":null,\"bytesPerSecond\":52428800}",
                        "");
        assertOneLine(run("volume update data --limit-bytes-per-second 50"), ExitCode.BAD_INPUT, "with its unit");
    }

    @Test
    void aNumberWithASuffixIsRefusedWithTheFormThatWorks() {
        assertOneLine(
                run("volume update data --limit-iops 1k"),
                ExitCode.BAD_INPUT,
                "--limit-iops",
                "'1k' is not a whole number");
        assertThat(server.changes()).isEmpty();
    }
}
