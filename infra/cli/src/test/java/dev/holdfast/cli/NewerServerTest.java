package dev.holdfast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.Page;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.StandIn.Answer;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Reason;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A later release's server uses words that this one lacks. */
class NewerServerTest extends CliFixture {
    private static Answer novel(Object body, String fields) {
        return new Answer(
                200,
                "application/json",
                Json.text(body).replaceAll("\"(" + fields + ")\":\"[a-z-]+\"", "\"$1\":\"novel\""));
    }

    @Test
    void anOperationOfANewKindIsListedAndAwaited() {
        OperationInfo done = Samples.operation(OperationState.SUCCEEDED);
        server.on("GET /v1/operations", novel(new Page<>(List.of(done), null), "kind"));
        server.on(
                "GET /v1/operations/" + done.id(),
                novel(done, "kind"),
                novel(Samples.operation(OperationState.COMPENSATED), "kind|code"),
                novel(done, "state"));
        assertThat(run("operation list").out()).containsIgnoringWhitespaces(done.id() + " unknown data succeeded");
        assertThat(run("operation wait " + done.id()).status()).isZero();
        assertOneLine(run("operation wait " + done.id()), ExitCode.FAILED, "was compensated: The volume was detached.");
        assertOneLine(run("operation wait " + done.id()), ExitCode.FAILED, "does not know");
    }

    @Test
    void aNewStateIsShownAsUnknownAndSatisfiesNoWait() {
        server.on("GET /v1/volumes/data", novel(Samples.healthy(), "state|health"));
        server.on("GET /v1/nodes/node-1", novel(Samples.node(), "state"));
        assertThat(run("volume get data").out())
                .containsIgnoringWhitespaces("State: unknown Health: unknown", "node-2 unknown");
        assertThat(run("node get node-1").out()).containsIgnoringWhitespaces("State: unknown");
        assertOneLine(run("volume wait data --timeout 0"), ExitCode.TIMED_OUT, "unknown on node-1");
    }

    @Test
    void whatIsStoredIsStillReadStrictly() {
        byte[] stored = novel(Samples.operation(OperationState.COMPENSATED).reason(), "code")
                .body()
                .getBytes(UTF_8);
        assertThatThrownBy(() -> Json.read(stored, Reason.class)).hasMessageContaining("'novel' is none of");
    }
}
