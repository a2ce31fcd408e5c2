package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.http.ConsolePass;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

final class ConsoleTest extends CliFixture {
    @BeforeEach
    void offerTickets() {
        server.on(
                "POST /v1/console/tickets",
                StandIn.Answer.ok(new ConsolePass("ticket-1", Instant.EPOCH)),
                StandIn.Answer.ok(new ConsolePass("ticket-2", Instant.EPOCH)));
    }

    @Test
    @Timeout(120)
    void theBrowserGetsALinkOfItsOwnAndNoToken() throws IOException, InterruptedException {
        // Reading a pipe waits for the browser, which the command does not.
        Path pipe = home.resolve("opened");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        Path browser = Files.writeString(home.resolve("browser"), "#!/bin/sh\necho \"$@\" >\"${0%/*}/opened\"\n");
        Files.setPosixFilePermissions(browser, PosixFilePermissions.fromString("rwx------"));
        environment.put("BROWSER", browser.toString());

        assertThat(run("console").out()).isEqualTo(server.url() + "/console/#ticket=ticket-1\n");
        assertThat(Files.readString(pipe)).isEqualTo(server.url() + "/console/#ticket=ticket-2\n");
    }

    @Test
    void aBrowserThatIsMissingLeavesTheLink() {
        environment.put("BROWSER", home.resolve("missing").toString());
        assertThat(run("console --no-open").err()).doesNotContain("Could not run");

        Result result = run("console");
        assertThat(result.status()).isZero();
        assertThat(result.out()).contains("#ticket=");
        assertThat(result.err()).contains("Open the link yourself");
    }
}
