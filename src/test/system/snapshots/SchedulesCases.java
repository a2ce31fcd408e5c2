package system.snapshots;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.SnapshotInfo;
import dev.holdfast.commands.backup.BackupState;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.VolumeRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import system.backups.Backups;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.LongRun;
import system.harness.PlainHttp;
import system.harness.SharedCluster;
import system.harness.Volume;

/** Schedules of the cluster, on several volumes at once. */
public final class SchedulesCases {
    private static final Size SIZE = Size.mebibytes(4);
    private static final ScheduleName OFTEN = new ScheduleName("often");

    @RegisterExtension
    static final SharedCluster SHARED = Clusters.THREE_NODES;

    private final Cluster cluster = SHARED.get();

    @AfterEach
    void endSchedules() {
        cluster.api().schedules().list(null).forEach(schedule -> end(schedule.name()));
    }

    @Test
    void theVolumesWithALabelGetSnapshotsWhileTheyHaveIt() {
        Volume first = filled("first", "gold", 1);
        Volume later = filled("later", "silver", 2);
        new Content(first).snapshot("mine");
        String written = new Content(first).asRead();

        assertThat(cluster.cli("schedule", "set", "often", "-l", "tier=gold", "--every", "5s", "--keep", 1)
                        .succeed())
                .contains("Volumes that match now: 1.");
        assertThat(put(
                                "yearly",
                                "{'selector': 'tier', 'cron': '30 2 1 JAN *', 'timeZone': 'asia/tokyo', 'keepMonthly': 3}")
                        .status())
                .isEqualTo(200);
        assertThat(put("never", "{'selector': 'tier', 'cron': '0 0 31 2 *', 'keep': 3}")
                        .body())
                .contains("No year has such a day");
        assertThat(put("never", "{'cron': '@daily', 'keep': 3}").body()).contains("'selector' is missing");
        Await.until(
                "a snapshot to expire", () -> !first.events("snapshot.deleted").isEmpty());
        assertThat(later.events("snapshot.requested")).isEmpty();

        label(first, "silver");
        label(later, "gold");
        later.await("its first snapshot", now -> !now.snapshots().isEmpty());
        first.await("to follow only the other schedule", now -> now.schedules().size() == 1);
        end(OFTEN);
        later.await("to follow only the other schedule", now -> now.schedules().size() == 1);
        cluster.awaitNoLeaks();

        List<String> kept = new Content(first).names();
        assertThat(kept)
                .startsWith("mine")
                .doesNotContain(name(first.events("snapshot.taken").get(1)));
        assertThat(new Content(first).onReplicas(kept.get(1))).isEqualTo(written);
        assertThat(new Content(later).onReplicas(new Content(later).names().get(0)))
                .isEqualTo(new Content(later).asRead())
                .isNotEqualTo(written);
        assertThat(cluster.api().schedules().list(later.name())).singleElement().satisfies(yearly -> {
            assertThat(yearly.timeZone()).isEqualTo("Asia/Tokyo");
            assertThat(yearly.nextAt()).isInTheFuture().asString().endsWith("-12-31T17:30:00Z");
        });
        assertThat(cluster.cli("why", "first").succeed()).contains("was to follow yearly of the cluster's schedules");
    }

    @Test
    @LongRun
    void aCronScheduleRunsAtItsNextTime() {
        Volume volume = filled("data", "gold", 1);
        Instant before = Instant.now();
        put("minutely", "{'selector': 'tier', 'cron': '* * * * *', 'keepHourly': 1}");
        Instant next = cluster.api().schedules().list(null).get(0).nextAt();

        Await.until("half of the wait to pass", () -> Instant.now().isAfter(next.minusSeconds(30)));
        volume.await("a snapshot", now -> !now.snapshots().isEmpty());

        SnapshotInfo taken = new Content(volume).snapshots().get(0);
        assertThat(taken.name().value()).matches("minutely-\\d{8}-\\d{4}00");
        assertThat(taken.takenAt().truncatedTo(ChronoUnit.MINUTES)).isAfter(before);
    }

    @Test
    void eachVolumeKeepsItsNewestBackupsThroughAnOutageOfTheTarget() throws IOException {
        Path directory = Files.createTempDirectory(cluster.sandbox().root(), "target");
        String body = "{'selector': 'tier=gold', 'every': '5s', 'keep': 2, 'target': 'vault'}";
        assertThat(put("often", body).body()).contains("target-not-found");
        Backups target = Backups.add(cluster, "vault", Backups.in(directory));
        List<Volume> volumes = List.of(filled("a", "gold", 1), filled("b", "gold", 2));
        BackupInfo mine = target.take(volumes.get(0), "mine");
        String first = new Content(volumes.get(0)).asRead();
        put("often", body);
        assertThat(Cluster.problemOf(() -> cluster.api().backups().removeTarget(target.name(), true, Cluster.WAIT))
                        .hint())
                .contains("holdfast schedule delete often");
        Await.until(
                "a backup of each",
                () -> volumes.stream()
                        .noneMatch(volume -> scheduled(target, volume).isEmpty()));
        List<BackupInfo> oldest =
                volumes.stream().map(volume -> scheduled(target, volume).get(0)).toList();

        Path aside = Files.move(directory, directory.resolveSibling(directory.getFileName() + "-aside"));
        volumes.forEach(volume -> new Content(volume).io("write -P 9 2M 64k"));
        Await.until("both to be overdue", () -> metrics().contains("holdfast_backups_overdue 2\n"));
        for (Volume volume : volumes) {
            volume.await(
                    "to say why",
                    now -> now.conditions().stream()
                            .anyMatch(each -> each.detail().contains("backup to vault failed")));
        }
        assertThat(metrics())
                .contains("holdfast_volume_backup_overdue{volume=\"a\",target=\"vault\"} 1")
                .containsPattern("holdfast_volume_backup_age_seconds\\{volume=\"b\",target=\"vault\"} \\d");
        Files.move(aside, directory);

        Await.until(
                "the oldest to expire",
                () -> target.list().stream()
                        .noneMatch(backup ->
                                oldest.stream().anyMatch(old -> old.id().equals(backup.id()))));
        Await.until("none to be overdue", () -> metrics().contains("holdfast_backups_overdue 0\n"));
        end(OFTEN);
        for (Volume volume : volumes) {
            volume.await(
                    "to lose the schedule",
                    now -> now.schedules().isEmpty() && now.conditions().isEmpty());
        }
        cluster.awaitNoLeaks();
        for (Volume volume : volumes) {
            List<BackupInfo> kept = scheduled(target, volume);
            // The last may have ended after the schedule did.
            assertThat(kept).hasSizeBetween(2, 3);
            assertThat(target.restored(kept.get(kept.size() - 1))).isEqualTo(new Content(volume).asRead());
        }
        assertThat(target.restored(mine)).isEqualTo(first);
    }

    private static List<BackupInfo> scheduled(Backups target, Volume volume) {
        return target.list().stream()
                .filter(backup -> backup.volume().equals(volume.name())
                        && OFTEN.equals(backup.schedule())
                        && backup.state() == BackupState.READY)
                .toList();
    }

    private String metrics() {
        PlainHttp http = cluster.server().http();
        return http.get("/q/metrics").body() + http.get("/v1/metrics").body();
    }

    private Volume filled(String name, String tier, int pattern) {
        Volume volume = cluster.createVolume(name, SIZE, 2);
        label(volume, tier);
        volume.attach(cluster.node(pattern));
        new Content(volume).io("write -P " + pattern + " 0 1M");
        return volume;
    }

    private void label(Volume volume, String tier) {
        cluster.succeed(cluster.api()
                .updateVolume(volume.name(), new VolumeRequest(null, null, Map.of("tier", tier)), Cluster.WAIT));
    }

    private PlainHttp.Answer put(String name, String body) {
        return cluster.server().http().send("PUT", "/v1/schedules/" + name + "?wait=1m", body.replace('\'', '"'));
    }

    private void end(ScheduleName name) {
        cluster.succeed(cluster.api().schedules().remove(null, name, Cluster.WAIT));
    }

    private static String name(EventInfo event) {
        return event.data().path("name").asText();
    }
}
