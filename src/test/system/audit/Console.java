package system.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.Cli;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.StopSignal;
import dev.holdfast.cli.program.Terminal;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import system.harness.Cluster;

/** The command line in this process, which saves a JVM's start for each command. */
record Console(Map<String, String> environment) {
    record Result(int status, String out, String err) {}

    static Console of(Cluster cluster) {
        return new Console(Map.of(
                "HOME",
                cluster.sandbox().root().toString(),
                "HOLDFAST_URL",
                cluster.server().url().toString(),
                "HOLDFAST_TOKEN",
                cluster.server().token()));
    }

    /** With no server to find. */
    Console offline() {
        return new Console(Map.of("HOME", environment.get("HOME")));
    }

    Result run(Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Context context = new Context(
                new Terminal(new PrintWriter(out), new PrintWriter(err)), environment, "holdfast", new StopSignal());
        int status = Cli.run(context, Stream.of(arguments).map(Object::toString).toArray(String[]::new));
        return new Result(status, out.toString(), err.toString());
    }

    String succeed(Object... arguments) {
        Result result = run(arguments);
        assertThat(result.status()).as("%s", result).isZero();
        return result.out();
    }

    /** Returns all that it printed. */
    String fail(int status, Object... arguments) {
        Result result = run(arguments);
        assertThat(result.status()).as("%s", result).isEqualTo(status);
        return result.out() + result.err();
    }

    JsonNode json(Object... arguments) {
        return Json.read(
                succeed(Stream.concat(Stream.of(arguments), Stream.of("-o", "json"))
                                .toArray())
                        .getBytes(UTF_8),
                JsonNode.class);
    }

    List<EventInfo> events(Object... filters) {
        return succeed(Stream.concat(Stream.of("events", "-o", "json"), Stream.of(filters))
                        .toArray())
                .lines()
                .map(line -> Json.read(line.getBytes(UTF_8), EventInfo.class))
                .toList();
    }
}
