package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.http.Page;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.StandIn.Answer;
import dev.holdfast.cli.StandIn.Request;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.commands.cluster.SettingsPatch;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.TypeNames;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChangesTest extends CliFixture {
    private static final Answer SUCCEEDED = Answer.change(Samples.operation(OperationState.SUCCEEDED));
    private static final Answer RUNNING = Answer.change(Samples.operation(OperationState.RUNNING));
    private static final String CREATE = "PUT /v1/volumes/data";
    private static final String OPERATION = "GET /v1/operations/" + Samples.OPERATION;
    private static final String PINNED = "\"" + Samples.VOLUME + "\"";

    @BeforeEach
    void haveVolume() {
        server.on("GET /v1/volumes/data", Answer.ok(Samples.healthy()));
    }

    private Request theChange() {
        assertThat(server.changes()).hasSize(1);
        return server.changes().get(0);
    }

    @Test
    void createSendsTheSpecificationAndTheReason() {
        server.on(CREATE, SUCCEEDED);

        assertThat(run("volume create data --size 1Gi --replicas 2 -l a=b=c --reason @größer"))
                .isEqualTo(new Result(0, "Created volume data.\n", ""));

        assertThat(theChange().body())
                .hasToString("{\"size\":1073741824,\"replicaCount\":2,\"labels\":{\"a\":\"b=c\"}}");
        assertThat(theChange().header("Holdfast-Reason")).isEqualTo("UTF-8''%40gr%C3%B6%C3%9Fer");
        assertThat(theChange().header("Authorization")).isEqualTo("Bearer secret");
    }

    @Test
    void nodeTagsAreSetOnCreateAndReplacedClearedOrLeftAloneOnUpdate() {
        server.on(CREATE, SUCCEEDED);
        server.on("PATCH /v1/volumes/data", SUCCEEDED);

        run("volume create data --size 1Gi --node-tag ssd,fast --node-tag eu");
        run("volume update data --node-tag hdd");
        run("volume update data --no-node-tags");
        run("volume update data --replicas 2");

        assertThat(server.changes())
                .extracting(request -> request.body().path("nodeTags").toString())
                .containsExactly("[\"ssd\",\"fast\",\"eu\"]", "[\"hdd\"]", "[]", "");
        assertOneLine(run("volume update data --node-tag a --no-node-tags"), ExitCode.BAD_INPUT, "not both");
        assertOneLine(run("volume update data --node-tag a/b"), ExitCode.BAD_INPUT, "a/b");
    }

    @Test
    void aSalvageSaysWhatMayBeLostUntilThatIsAccepted() {
        server.on("POST /v1/volumes/data/salvage", Answer.refusal(RefusalCode.LOSS_NOT_ACCEPTED), SUCCEEDED);

        assertOneLine(run("volume salvage data node-2"), ExitCode.REFUSED, "The cause.", "--accept-loss");
        assertThat(run("volume salvage data node-2 --accept-loss").status()).isZero();

        assertThat(server.changes())
                .allSatisfy(request -> {
                    assertThat(request.body().path("replicaId").asText()).isEqualTo(Samples.SECOND_REPLICA.value());
                    assertThat(request.header("If-Match")).isEqualTo(PINNED);
                })
                .extracting(request -> request.body().path("acceptLoss").asBoolean())
                .containsExactly(false, true);
    }

    @Test
    void aChangeIsRetriedUnderOneKeyWhileTheServerIsAway() {
        server.on(CREATE, Answer.DROPPED, Answer.refusal(RefusalCode.UNAVAILABLE), SUCCEEDED);

        assertThat(run("volume create data --size 1Gi --retry-for 1m").status()).isZero();
        assertThat(run("volume create data --size 1Gi").status()).isZero();

        List<String> keys = server.changes().stream()
                .map(request -> request.header("Idempotency-Key"))
                .toList();
        assertThat(keys).hasSize(4).doesNotContainNull();
        assertThat(keys.subList(0, 3)).containsOnly(keys.get(0)).doesNotContain(keys.get(3));
    }

    @Test
    void aRetryDoesNotLookTheNameUpAgain() {
        server.on(
                "GET /v1/volumes/data",
                Answer.ok(Samples.healthy()),
                Answer.ok(Samples.volume(Samples.LATER_VOLUME, Map.of(), false, null)));
        server.on("DELETE /v1/volumes/data", Answer.DROPPED, SUCCEEDED);

        assertThat(run("volume rm data").status()).isZero();

        assertThat(server.changes())
                .extracting(request -> request.header("If-Match"))
                .containsExactly(PINNED, PINNED);
    }

    @ParameterizedTest
    @CsvSource({
        "INVALID_SIZE,BAD_INPUT",
        "UNAUTHENTICATED,NOT_AUTHORISED",
        "NODE_NOT_FOUND,NOT_FOUND",
        "NO_ROOM,REFUSED",
        "PRECONDITION_FAILED,REFUSED",
        "INTERNAL_ERROR,FAILED"
    })
    void aRefusalIsPrintedAndNotRetried(RefusalCode refusal, ExitCode exit) {
        server.on(CREATE, Answer.refusal(refusal));

        assertOneLine(run("volume create data --size 1Gi"), exit, "The cause. The fix.", TypeNames.spell(refusal));
        assertThat(server.changes()).hasSize(1);
    }

    @Test
    void aCompensatedChangeFailsAndNamesWhatOvertookIt() {
        server.on(CREATE, RUNNING);
        server.on(
                OPERATION,
                Answer.ok(Samples.operation(OperationState.RUNNING)),
                Answer.ok(Samples.operation(OperationState.COMPENSATED)));

        Result result = run("volume create data --size 1Gi");

        assertOneLine(result, ExitCode.FAILED, "was compensated", Samples.EVENT.value());
        assertThat(result.out()).isEmpty();
    }

    @Test
    void aTimeoutSaysHowToWaitLonger() {
        server.on(CREATE, RUNNING);
        server.on(OPERATION, Answer.ok(Samples.operation(OperationState.RUNNING)));

        assertOneLine(
                run("volume create data --size 1Gi --timeout 50ms"),
                ExitCode.TIMED_OUT,
                "holdfast operation wait " + Samples.OPERATION);
    }

    @Test
    void noWaitReturnsTheRunningOperation() throws IOException {
        server.on(CREATE, RUNNING);

        Result result = run("volume create data --size 1Gi --no-wait -o json");

        assertThat(result.status()).isZero();
        assertThat(Json.MAPPER.readTree(result.out()).at("/operation/state").asText())
                .isEqualTo("running");
        assertThat(theChange().uri().getQuery()).isNull();
    }

    @Test
    void attachPrintsTheUri() {
        server.on("POST /v1/volumes/data/attach", SUCCEEDED);

        assertThat(run("volume attach data --node node-1 --replaces " + Samples.ATTACHMENT)
                        .out())
                .endsWith(Samples.URI + "\n");

        assertThat(theChange().body().path("replaces").asText()).isEqualTo(Samples.ATTACHMENT.value());
        assertThat(theChange().header("If-Match")).isEqualTo(PINNED);
    }

    @Test
    void detachNamesTheAttachment() {
        server.on("POST /v1/volumes/data/detach", SUCCEEDED);
        Map<String, ?> unclean = Map.of("attachmentId", Samples.ATTACHMENT, "clean", false);
        server.on("GET /v1/events", Answer.ok(new Page<>(List.of(Samples.event(1, "volume.detached", unclean)), null)));

        assertThat(run("volume detach data").out()).startsWith("Detached volume data without a confirmed flush");

        assertThat(theChange().body().path("attachmentId").asText()).isEqualTo(Samples.ATTACHMENT.value());
        assertThat(theChange().header("If-Match")).isEqualTo(PINNED);
    }

    @Test
    void detachingADetachedVolumeSendsNothingThatCouldEndALaterAttachment() {
        server.on("GET /v1/volumes/data", Answer.ok(Samples.volume(Samples.VOLUME, Map.of(), false, null)));

        assertThat(run("volume detach data").status()).isZero();
        assertThat(server.changes()).isEmpty();
    }

    @Test
    void aReplicaIsFoundByItsNodeOrItsId() {
        server.on("DELETE /v1/volumes/data/replicas/" + Samples.SECOND_REPLICA, SUCCEEDED);

        assertThat(run("volume remove-replica data Node-2").status()).isZero();
        assertThat(run("volume remove-replica data " + Samples.SECOND_REPLICA).status())
                .isZero();
        assertOneLine(run("volume remove-replica data node-9"), ExitCode.NOT_FOUND, "on node-1", "on node-2");
    }

    @Test
    void editingALabelKeepsTheOthersAndPinsTheRevision() {
        server.on("PATCH /v1/volumes/data", SUCCEEDED);

        assertThat(run("volume update data --label owner=me --remove-label tier")
                        .status())
                .isZero();

        assertThat(theChange().body().path("labels")).hasToString("{\"owner\":\"me\",\"team\":\"search\"}");
        assertThat(theChange().header("If-Match")).matches("\"" + Samples.VOLUME + "\\W7\"");
    }

    @Test
    void aCancelSucceedsWhenTheOperationHasBeenUndone() {
        server.on(
                "POST /v1/operations/" + Samples.OPERATION + "/cancel",
                Answer.change(Samples.operation(OperationState.COMPENSATED)));
        server.on(OPERATION, Answer.ok(Samples.operation(OperationState.COMPENSATED)));

        assertThat(run("operation cancel " + Samples.OPERATION).status()).isZero();
        assertOneLine(run("operation wait " + Samples.OPERATION), ExitCode.FAILED, "was compensated");
    }

    @Test
    void onlyTheNamedSettingsAreChanged() {
        server.on("PATCH /v1/settings", SUCCEEDED);

        assertThat(run("settings set rebuilds-per-node=0").status()).isZero();

        assertThat(Json.MAPPER.convertValue(theChange().body(), SettingsPatch.class))
                .isEqualTo(new SettingsPatch(0, null, null, null, null, null, null, null, null));
    }
}
