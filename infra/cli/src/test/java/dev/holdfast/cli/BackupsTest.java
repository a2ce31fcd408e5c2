package dev.holdfast.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.api.http.ControlPlaneBackupInfo;
import dev.holdfast.api.http.Page;
import dev.holdfast.api.http.TargetInfo;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.StandIn.Answer;
import dev.holdfast.cli.StandIn.Request;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.commands.backup.BackupState;
import dev.holdfast.commands.backup.StandbyInfo;
import dev.holdfast.commands.backup.TargetUrl;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.SourceRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Backups, their targets and standby volumes. */
class BackupsTest extends CliFixture {
    private static final Answer SUCCEEDED = Answer.change(Samples.operation(OperationState.SUCCEEDED));
    private static final Ids IDS = new Ids(new Random(3));
    private static final Instant THEN = Instant.parse("2026-01-01T00:00:00Z");
    private static final BackupInfo MONDAY = backup("monday", Samples.VOLUME, "offsite", BackupState.READY);
    private static final BackupInfo TUESDAY = backup("tuesday", Samples.VOLUME, "offsite", BackupState.READY);
    private static final BackupInfo RUNNING = backup("wednesday", Samples.VOLUME, "offsite", BackupState.CREATING);

    private static BackupInfo backup(String name, VolumeId volume, String target, BackupState state) {
        boolean taken = state != BackupState.CREATING;
        return new BackupInfo(
                new BackupName(name),
                BackupId.next(IDS),
                new VolumeName("data"),
                volume,
                new TargetName(target),
                state,
                Size.gibibytes(1),
                taken ? Size.mebibytes(5) : null,
                taken ? THEN : null,
                Map.of("team", "search"),
                null);
    }

    private void haveBackups(BackupInfo... backups) {
        server.on("GET /v1/backups", Answer.ok(new Page<>(List.of(backups), null)));
    }

    private void haveTargets(String... names) {
        List<TargetInfo> targets = Stream.of(names)
                .map(name -> new TargetInfo(
                        new TargetName(name),
                        new TargetUrl("s3://" + name),
                        null,
                        null,
                        THEN,
                        null,
                        ControlPlaneBackupInfo.NONE))
                .toList();
        server.on("GET /v1/backup-targets", Answer.ok(new Page<>(targets, null)));
    }

    @BeforeEach
    void answer() {
        haveTargets("offsite");
        haveBackups(MONDAY, TUESDAY, RUNNING);
        server.on("GET /v1/volumes/data", Answer.ok(Samples.healthy()));
        server.on("PUT /v1/volumes/copy", SUCCEEDED);
    }

    @Test
    void aTargetIsAddedWithSecretsThatAreNeitherArgumentsNorShown() {
        server.on("PUT /v1/backup-targets/offsite", SUCCEEDED);
        environment.remove("HOLDFAST_URL");
        environment.putAll(Map.of(
                "HOLDFAST_BACKUP_PASSPHRASE",
                "open sesame",
                "AWS_ACCESS_KEY_ID",
                "who",
                "AWS_SECRET_ACCESS_KEY",
                "hush"));
        String add = "--url " + server.url() + " backup-target add offsite";

        assertOneLine(run(add), ExitCode.BAD_INPUT, "--url s3://");
        assertOneLine(run(add + " --url nfs://nas/backups"), ExitCode.BAD_INPUT, "must begin with s3://");
        Result added = run(add + " --url S3://Backups/prod/ --region eu-west-1");

        assertThat(added.out()).contains("s3://backups/prod", "Keep its passphrase outside this cluster");
        assertThat(added.toString()).doesNotContain("sesame", "hush");
        assertThat(server.changes())
                .singleElement()
                .satisfies(request -> assertThat(Stream.of("url", "region", "passphrase", "accessKey", "secretKey")
                                .map(field -> request.body().path(field).asText()))
                        .containsExactly("s3://backups/prod", "eu-west-1", "open sesame", "who", "hush"));
    }

    @Test
    void aTargetShowsItsTroubleAndItsRemovalSaysWhereTheBackupsStay() {
        TargetInfo target = new TargetInfo(
                MONDAY.target(),
                new TargetUrl("file:///mnt/nas"),
                null,
                null,
                THEN,
                "It is absent.",
                new ControlPlaneBackupInfo(THEN, 7L, "It is full."));
        server.on("GET /v1/backup-targets", Answer.ok(new Page<>(List.of(target), null)));
        server.on("GET /v1/backup-targets/offsite", Answer.ok(target));
        server.on("DELETE /v1/backup-targets/offsite", SUCCEEDED);

        assertThat(run("backup-target list").out()).contains("file:///mnt/nas", "It is absent.");
        assertThat(run("backup-target get offsite").out())
                .contains("file:///mnt/nas", "It is absent.", "7 events", "It is full.");
        assertThat(run("backup-target remove offsite").out()).contains("Its backups stay at file:///mnt/nas.");
    }

    @Test
    void aBackupGoesToTheOnlyTargetAndOtherwiseNeedsOneNamed() {
        server.on("PUT /v1/volumes/data/backups/friday", SUCCEEDED);

        assertThat(run("backup create data Friday"))
                .isEqualTo(new Result(0, "Target offsite has backup data@friday.\n", ""));
        haveTargets();
        assertOneLine(run("backup create data friday"), ExitCode.NOT_FOUND, "backup-target add");
        haveTargets("nas", "offsite");
        assertOneLine(run("backup create data friday"), ExitCode.BAD_INPUT, "--target: nas, offsite");
        run("backup create data friday --target nas --snapshot last");

        assertThat(server.changes())
                .extracting(
                        each -> each.body().path("target").asText(),
                        each -> each.body().path("snapshot").textValue())
                .containsExactly(Tuple.tuple("offsite", null), Tuple.tuple("nas", "last"));
        assertThat(server.changes()).allSatisfy(request -> {
            assertThat(request.header("If-Match")).contains(Samples.VOLUME.value());
            assertThat(request.header("If-None-Match")).isEqualTo("*");
        });
    }

    @Test
    void aBackupWithoutANameIsNamedAfterTheTime() {
        run("backup create data");

        assertThat(server.changes().get(0).uri().getPath()).matches("/v1/volumes/data/backups/\\d{8}-\\d{6}\\.\\d{3}");
    }

    @Test
    void backupsAreListedAndShown() {
        assertThat(run("backup list data --target offsite").out().replaceAll(" +", " "))
                .contains(
                        "data monday " + MONDAY.id() + " offsite ready 1Gi 5Mi",
                        "data wednesday " + RUNNING.id() + " offsite creating 1Gi - - -");
        assertThat(server.requests.get(0).uri().getQuery()).contains("target=offsite", "volume=data");
        assertThat(run("backup get data@tuesday").out()).contains(TUESDAY.id().value(), "team=search", THEN.toString());
        assertThat(run("backup get data@tuesday -o yaml").out()).contains("uploadedBytes: 5242880");
        assertThat(run("backup list -o name").out()).startsWith(MONDAY.id() + "\n");
    }

    @Test
    void aTargetThatIsAwayIsRefusedWithTheFlagThatGetsAroundIt() {
        server.on("GET /v1/backups", Answer.refusal(RefusalCode.TARGET_FAILED));
        server.on("POST /v1/volumes/data/promote", Answer.refusal(RefusalCode.TARGET_FAILED));

        assertOneLine(run("backup list"), ExitCode.REFUSED, "The cause.", "--target");
        assertOneLine(run("backup restore data copy"), ExitCode.REFUSED, "The cause.", "--target");
        assertOneLine(run("backup list --target offsite"), ExitCode.REFUSED, "The cause. The fix.");
        assertOneLine(run("volume promote data"), ExitCode.REFUSED, "The cause.", "--force");
    }

    @Test
    void everySpellingOfABackupReachesItsIdAndABareVolumeDeletesNothing() {
        String path = "/v1/backup-targets/offsite/backups/" + MONDAY.id();
        server.on("DELETE " + path, SUCCEEDED);
        server.on("POST " + path + "/verify", SUCCEEDED);

        assertThat(run("backup verify data Monday").out()).contains("data@monday on target offsite is whole");
        assertThat(run("backup delete data@monday").status()).isZero();
        assertThat(run("backup delete " + MONDAY.id().value().toUpperCase(Locale.ROOT))
                        .status())
                .isZero();
        assertOneLine(run("backup delete data"), ExitCode.BAD_INPUT, "data@NAME");
        assertOneLine(run("backup delete data@monday tuesday"), ExitCode.BAD_INPUT, "only one");
        assertOneLine(run("backup delete data@sunday"), ExitCode.NOT_FOUND, "no backup data@sunday");

        assertThat(server.changes()).extracting(Request::method).containsExactly("POST", "DELETE", "DELETE");
    }

    @Test
    void aRestoreLeavesToTheBackupWhatIsNotGivenAndABareVolumeMeansItsNewestReadyBackup() {
        assertThat(run("backup restore data monday copy").out())
                .isEqualTo("Restored data@monday, taken 2026-01-01T00:00:00Z, as volume copy.\n");
        assertThat(run("backup restore data copy --standby --replicas 1 -l site=b")
                        .out())
                .contains("data@tuesday", "as standby volume copy");

        JsonNode plain = server.changes().get(0).body();
        assertThat(plain.at("/from/backup").asText()).isEqualTo(MONDAY.id().value());
        assertThat(plain.at("/from/target").asText()).isEqualTo("offsite");
        assertThat(plain.at("/from/standby").asBoolean()).isFalse();
        assertThat(Stream.of("size", "replicaCount")).noneMatch(plain::hasNonNull);
        JsonNode standby = server.changes().get(1).body();
        assertThat(standby.at("/from/backup").asText()).isEqualTo(TUESDAY.id().value());
        assertThat(standby.at("/from/standby").asBoolean()).isTrue();
        assertThat(standby.path("replicaCount").asInt()).isEqualTo(1);
        assertThat(standby.at("/labels/site").asText()).isEqualTo("b");
    }

    @ParameterizedTest
    @CsvSource({"true,data", "true,data@monday", "false,data", "false,data@monday"})
    void aNameThatCouldMeanTwoBackupsIsRefusedWithBoth(boolean sameVolume, String name) {
        BackupInfo other = sameVolume
                ? backup("monday", Samples.VOLUME, "nas", BackupState.READY)
                : backup("monday", Samples.LATER_VOLUME, "offsite", BackupState.READY);
        haveBackups(MONDAY, other);

        assertOneLine(
                run("backup restore " + name + " copy"),
                ExitCode.BAD_INPUT,
                MONDAY.id().value(),
                other.id().value());
        assertThat(server.changes()).isEmpty();
        assertThat(run("backup restore " + other.id() + " copy").status()).isZero();
    }

    @Test
    void aStandbyShowsHowFarBehindItIsAndIsPromoted() {
        ObjectNode volume = Json.MAPPER.valueToTree(Samples.volume(Samples.LATER_VOLUME, Map.of(), false, null));
        volume.putPOJO("from", SourceRequest.of(MONDAY.target(), MONDAY.id(), true));
        Instant taken = Instant.now().minus(Duration.ofHours(50));
        volume.putPOJO(
                "standby",
                new StandbyInfo(MONDAY.target(), MONDAY.volume(), Samples.VOLUME, TUESDAY.id(), taken, "It is away."));
        server.on("GET /v1/volumes/data", Answer.ok(volume));
        server.on("GET /v1/volumes", Answer.ok(new Page<>(List.of(volume), null)));
        server.on("POST /v1/volumes/data/promote", SUCCEEDED);

        assertThat(run("volume get data").out().replaceAll(" +", " "))
                .contains(
                        "Source: backup " + MONDAY.id() + " on target offsite",
                        "State: standby",
                        "Behind: 2d2h, at backup " + TUESDAY.id(),
                        "Trouble: It is away.");
        assertThat(run("volume list").out()).contains(" standby ", "BEHIND\n").endsWith("2d2h\n");
        assertThat(run("volume promote data").out()).contains("Promoted volume data");
        assertThat(server.changes().get(0).header("If-Match")).contains(Samples.LATER_VOLUME.value());
    }

    @ParameterizedTest
    @CsvSource({
        "backup restore data@m^,data@monday",
        "backup restore data@monday ^,''",
        "backup verify data t^,tuesday",
        "backup list ^,data",
        "backup create data ^,''",
        "backup create data --target ^,offsite"
    })
    void namesAreCompleted(String line, String candidates) {
        assertThat(run("__complete " + line.replace("^", "")).out().strip()).isEqualTo(candidates);
    }
}
