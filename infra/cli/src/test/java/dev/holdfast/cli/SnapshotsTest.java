package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdfast.api.http.Page;
import dev.holdfast.api.http.ScheduleInfo;
import dev.holdfast.api.http.ScheduleRequest;
import dev.holdfast.api.http.SnapshotInfo;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.StandIn.Answer;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Selector;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Expansions, snapshots, schedules and clones. */
class SnapshotsTest extends CliFixture {
    private static final Answer SUCCEEDED = Answer.change(Samples.operation(OperationState.SUCCEEDED));
    private static final SnapshotId MONDAY = SnapshotId.next(new Ids(new Random(2)));
    private static final String SNAPSHOT = "/v1/volumes/data/snapshots/monday";

    /** Has grown to 2Gi under its client, and 3Gi is asked for. */
    @BeforeEach
    void haveVolume() {
        ObjectNode volume = Json.MAPPER.valueToTree(Samples.healthy());
        volume.put("sizeBytes", 2L << 30).put("requestedSizeBytes", 3L << 30).put("snapshotCount", 1);
        volume.withObject("attachment").put("sizeBytes", 1L << 30);
        volume.putObject("from").put("volume", "old").put("snapshot", "last");
        volume.putArray("schedules")
                .addObject()
                .put("name", "hourly")
                .put("everySeconds", 3600)
                .put("keep", 24);
        SnapshotInfo snapshot = new SnapshotInfo(
                new SnapshotName("monday"),
                MONDAY,
                new VolumeName("data"),
                Samples.VOLUME,
                SnapshotState.READY,
                Size.gibibytes(1),
                Size.mebibytes(5),
                null,
                false,
                Instant.now());
        server.on("GET /v1/volumes/data", Answer.ok(volume));
        server.on("GET /v1/volumes", Answer.ok(new Page<>(List.of(volume), null)));
        server.on("GET " + SNAPSHOT, Answer.ok(snapshot));
        server.on("GET /v1/volumes/data/snapshots", Answer.ok(new Page<>(List.of(snapshot), null)));
    }

    @Test
    void aVolumeShowsItsSizesSourceSchedulesAndSnapshots() {
        assertThat(run("volume get data").out().replaceAll(" +", " "))
                .contains(
                        "Size: 2Gi",
                        "Requested size: 3Gi",
                        "Size at its URI: 1Gi, until the next attach",
                        "Source: old@last",
                        "Schedules: hourly (every 1h, keeps 24)",
                        "data monday ready 1Gi 5Mi");
        assertThat(run("snapshot list -o name").out()).isEqualTo("monday\n");
    }

    @Test
    void anExpansionSaysWhenTheClientSeesItAndIsWithdrawnByAskingForThePresentSize() {
        server.on("POST /v1/volumes/data/expand", SUCCEEDED);

        assertThat(run("volume expand data --size 2Gi").out())
                .contains("has 2Gi. Its NBD URI serves 1Gi until the volume is detached and attached again");
        assertThat(run("volume expand data --withdraw").out()).contains("to 3Gi. It keeps 2Gi.");
        assertOneLine(run("volume expand data"), ExitCode.BAD_INPUT, "--size or --withdraw");

        assertThat(server.changes()).hasSize(2).allSatisfy(request -> {
            assertThat(request.body().path("size").asLong()).isEqualTo(2L << 30);
            assertThat(request.header("If-Match")).contains(Samples.VOLUME.value());
        });
    }

    @Test
    void aDeleteAndARevertArePinnedToTheSnapshot() {
        server.on("DELETE " + SNAPSHOT, SUCCEEDED);
        server.on("POST " + SNAPSHOT + "/revert", SUCCEEDED);

        assertThat(run("snapshot revert data Monday").status()).isZero();
        assertThat(run("snapshot delete data@monday").status()).isZero();
        assertOneLine(run("snapshot delete data"), ExitCode.BAD_INPUT, "Name a snapshot");
        assertOneLine(run("snapshot delete data@monday tuesday"), ExitCode.BAD_INPUT, "only one");

        assertThat(server.changes())
                .extracting(request -> request.header("If-Match"))
                .containsExactly("\"" + MONDAY + "\"", "\"" + MONDAY + "\"");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "volume clone data@monday copy",
                "volume create copy --from data@monday",
                "snapshot restore data@monday copy",
                "snapshot restore data monday copy"
            })
    void everyWayToRestoreSendsTheSameRequest(String line) {
        server.on("PUT /v1/volumes/copy", SUCCEEDED);

        assertThat(run(line)).isEqualTo(new Result(0, "Created volume copy from data@monday.\n", ""));

        JsonNode body = server.changes().get(0).body();
        assertThat(body.path("replicaCount").asInt()).isEqualTo(2);
        assertThat(body.at("/from/volumeId").asText()).isEqualTo(Samples.VOLUME.value());
        assertThat(body.at("/from/snapshotId").asText()).isEqualTo(MONDAY.value());
    }

    @Test
    void aScheduleIsCheckedBeforeItIsSent() {
        server.on("PUT /v1/volumes/data/schedules/daily", SUCCEEDED);
        server.on("GET /v1/volumes/data/schedules/daily", Answer.refusal(RefusalCode.SCHEDULE_NOT_FOUND));

        assertOneLine(run("snapshot schedule set data daily --every 1s --keep 7"), ExitCode.BAD_INPUT, "5s");
        assertOneLine(run("snapshot schedule delete data daily"), ExitCode.NOT_FOUND, "The cause.");
        assertOneLine(run("schedule set daily --every 1d --keep 7"), ExitCode.BAD_INPUT, "--volume or --selector");
        assertOneLine(
                run("schedule set daily -l a --every 1d --cron @daily --keep 7"),
                ExitCode.BAD_INPUT,
                "--every or --cron");
        assertOneLine(run("schedule set daily -l a --cron @daily"), ExitCode.BAD_INPUT, "--keep-daily");
        run("snapshot schedule set data daily --every 1d --keep 7");

        assertThat(server.changes())
                .extracting(request -> request.body().toString())
                .containsExactly("{\"every\":\"86400s\",\"keep\":7}");
    }

    @Test
    void aScheduleOfTheClusterTakesEverySelectorAndSaysHowManyVolumesMatch() {
        Schedule schedule = new Schedule(
                new ScheduleName("nightly"),
                0,
                0,
                "@daily",
                "Asia/Tokyo",
                null,
                7,
                4,
                null,
                new TargetName("s3"),
                new Selector("a=b,!c"));
        ScheduleInfo info = ScheduleInfo.of(schedule, Instant.parse("2030-01-01T15:00:00Z"), 3);
        server.on("PUT /v1/schedules/nightly", SUCCEEDED);
        server.on("GET /v1/schedules/nightly", Answer.ok(info));
        server.on("GET /v1/schedules", Answer.ok(new Page<>(List.of(info), null)));

        assertThat(
                        run("schedule set nightly -l a=b -l !c --cron @daily --time-zone Asia/Tokyo --keep-daily 7 --keep-weekly 4 --target s3")
                                .out())
                .contains(
                        "(cron @daily in Asia/Tokyo, keeps 7 daily + 4 weekly on s3, for a=b,!c). Volumes that match now: 3.");
        assertThat(server.changes())
                .extracting(request -> Json.read(request.body().toString(), ScheduleRequest.class))
                .containsExactly(ScheduleRequest.of(schedule));
        assertThat(run("schedule list").out()).contains("2030-01-01T15:00:00Z");
        assertThat(run("__complete schedule delete n").out().strip()).isEqualTo("nightly");
    }

    @ParameterizedTest
    @CsvSource({
        "snapshot revert d^,data",
        "snapshot revert data ^,monday",
        "snapshot create data ^,''",
        "volume clone data@^,data@monday",
        "volume clone data ^,''",
        "snapshot schedule delete data ^,hourly"
    })
    void namesAreCompleted(String line, String candidates) {
        assertThat(run("__complete " + line.replace("^", "")).out().strip()).isEqualTo(candidates);
    }
}
