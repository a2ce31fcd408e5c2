package dev.holdfast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.holdfast.api.http.Page;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.StandIn.Answer;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.summary.VolumeInfo;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ReadsTest extends CliFixture {
    private static final String VOLUME = "GET /v1/volumes/data";
    private static final Answer GONE = Answer.refusal(RefusalCode.VOLUME_NOT_FOUND);

    private static Answer page(String next, Object... items) {
        return Answer.ok(new Page<>(List.of(items), next));
    }

    @Test
    void volumesAreATable() {
        server.on("GET /v1/volumes", page(null, Samples.rebuilding(1)));

        assertThat(run("volumes ls").out()).matches("""
                NAME  SIZE  STATE     HEALTH    REPLICAS  NODE    AGE +LABELS
                data  1Gi   attached  degraded  1/2       node-1  \\w+ +-
                """);
    }

    @Test
    void textFromTheServerCannotDriveTheTerminal() {
        String hostile = "\033[2J" + (char) 0x9b + "\r\n" + (char) 0x202e;
        VolumeInfo volume = Samples.volume(Samples.VOLUME, Map.of("note", hostile), false, null);
        server.on(VOLUME, Answer.ok(volume));

        assertThat(run("volume get data").out()).matches("[ -~\n]+").contains("note=\\u001b[2J");
        String json = run("-o json volume get data").out();
        assertThat(json).matches("[ -~\n]+");
        assertThat(Json.read(json.getBytes(UTF_8), VolumeInfo.class)).isEqualTo(volume);
    }

    @Test
    void aWatchPrintsEachChangeOnceUntilTheVolumeIsDeleted() {
        server.on(
                VOLUME,
                Answer.ok(Samples.rebuilding(256)),
                Answer.ok(Samples.rebuilding(256)),
                Answer.ok(Samples.healthy()),
                GONE);

        Result result = run("volume get data --watch");

        assertThat(result.status()).isZero();
        assertThat(result.out()
                        .lines()
                        .filter(line -> line.contains("attached on"))
                        .map(line -> line.split("  ", 2)[1]))
                .containsExactly(
                        "attached on node-1, degraded, 1/2 in sync; node-2 rebuilding 25% (256Mi of 1Gi) at 8Mi/s, 1m36s left",
                        "attached on node-1, healthy, 2/2 in sync");
    }

    @Test
    void aNodeIsShownWithItsZoneTagsDisksAndDifferences() {
        server.on("GET /v1/nodes", Answer.ok(new Page<>(List.of(Samples.node()), null)));
        server.on("GET /v1/nodes/node-1", Answer.ok(Samples.node()));

        assertThat(run("node list").out())
                .containsIgnoringWhitespaces("node-1 active yes no rack-1 fast,ssd 1 20Gi 1Gi 0 1 1.0");
        assertThat(run("node get node-1").out())
                .containsIgnoringWhitespaces(
                        "Zone: rack-1 Tags: fast,ssd",
                        "20Gi 1Gi 7Gi /mnt/ssd",
                        "Difference: orphan-replica",
                        "Path: /mnt/ssd/replicas/old",
                        "Mended by: " + Samples.OPERATION);
    }

    @Test
    void aWaitEndsWhenItsConditionHoldsOrItsTimeIsUp() {
        server.on(VOLUME, Answer.ok(Samples.rebuilding(1)), Answer.ok(Samples.healthy()));

        assertThat(run("volume wait data").out()).isEqualTo("Volume data is healthy.\n");
        assertOneLine(
                run("volume wait data --for detached --timeout 0"), ExitCode.TIMED_OUT, "It is attached on node-1");
    }

    @Test
    void aLaterVolumeOfTheSameNameDoesNotSatisfyAWait() {
        Answer later = Answer.ok(Samples.volume(Samples.LATER_VOLUME, Map.of(), false, null));

        server.on(VOLUME, Answer.ok(Samples.rebuilding(1)), later);
        assertThat(run("volume wait data").status()).isEqualTo(ExitCode.NOT_FOUND.status());

        server.on(VOLUME, Answer.ok(Samples.rebuilding(1)), later);
        assertThat(run("volume wait data --for deleted").status()).isZero();
    }

    @Test
    void onlyAnAttachedVolumeHasAUri() {
        server.on(
                VOLUME, Answer.ok(Samples.healthy()), Answer.ok(Samples.volume(Samples.VOLUME, Map.of(), false, null)));

        assertThat(run("volume uri data").out()).isEqualTo(Samples.URI + "\n");
        assertOneLine(run("volume uri data"), ExitCode.REFUSED, "holdfast volume attach data");
    }

    @Test
    void eventsArePrintedAcrossPagesWithInternalOnesUnlessHidden() {
        Answer first = page("1", Samples.event(1, "internal.engine.started", Map.of()));
        Answer last =
                page(null, Samples.event(2, "replica.created", Map.of("node", Map.of("id", "x", "name", "node-1"))));

        server.on("GET /v1/events", first, last);
        assertThat(run("events --volume data").out())
                .hasLineCount(3)
                .contains(" internal.engine.started\n", " node=node-1\n", Samples.EVENT.value());
        assertThat(server.requests.get(1).uri().getQuery()).contains("after=1", "volume=data");

        server.on("GET /v1/events", first, last);
        assertThat(run("events --no-internal -o json").out())
                .hasLineCount(1)
                .contains("dev.holdfast.replica.created.v1");
    }

    @Test
    void followingGoesOnFromTheLastEventAcrossAnOutage() {
        server.on(
                "GET /v1/events",
                page(null, Samples.event(5, "volume.created", Map.of())),
                Answer.refusal(RefusalCode.UNAVAILABLE),
                page(null, Samples.event(9, "volume.deleted", Map.of())),
                page(null));

        CompletableFuture<Result> following = CompletableFuture.supplyAsync(() -> run("events -f --after 4"));
        await().until(() -> server.requests.size() >= 4);
        stop.request();

        assertThat(following.join().out()).containsOnlyOnce("volume.created").containsOnlyOnce("volume.deleted");
        assertThat(server.requests.subList(0, 4))
                .extracting(request -> request.uri().getQuery().replaceAll(".*after=", ""))
                .containsExactly("4", "5", "5", "9");
    }

    @Test
    void aServerThatIsNotHoldfastIsOneLine() {
        String html = "<html>";
        server.on(
                "GET /v1/nodes",
                new Answer(404, "text/html", html),
                new Answer(200, "text/html", html),
                Answer.DROPPED);

        assertOneLine(run("node list"), ExitCode.NO_SERVER, "answered HTTP 404");
        assertOneLine(run("node list"), ExitCode.NO_SERVER, "cannot be read");
        assertOneLine(run("node list --retry-for 0"), ExitCode.NO_SERVER, "No answer from " + server.url());
    }
}
