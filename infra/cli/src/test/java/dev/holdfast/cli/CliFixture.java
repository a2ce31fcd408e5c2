package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.StopSignal;
import dev.holdfast.cli.program.Terminal;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs the command line in this process, against a stand-in and with a home of its own. */
abstract class CliFixture {
    record Result(int status, String out, String err) {}

    @TempDir
    Path home;

    final Map<String, String> environment = new HashMap<>();
    final StopSignal stop = new StopSignal();
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    StandIn server;

    @BeforeEach
    void startServer() throws IOException {
        server = new StandIn();
        environment.putAll(
                Map.of("HOME", home.toString(), "HOLDFAST_URL", server.url().toString(), "HOLDFAST_TOKEN", "secret"));
    }

    @AfterEach
    void stopServer() {
        stop.request();
        server.close();
    }

    Context context() {
        return new Context(new Terminal(new PrintWriter(out), new PrintWriter(err)), environment, "holdfast", stop);
    }

    /** The arguments are separated by spaces. */
    Result run(String line) {
        out = new StringWriter();
        err = new StringWriter();
        int status = Cli.run(context(), line.split(" ", -1));
        return new Result(status, out.toString(), err.toString());
    }

    static void assertOneLine(Result result, ExitCode code, String... fragments) {
        assertThat(result.err()).hasLineCount(1).startsWith("holdfast: ").contains(fragments);
        assertThat(result.status()).isEqualTo(code.status());
    }
}
