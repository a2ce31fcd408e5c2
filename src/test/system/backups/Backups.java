package system.backups;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.api.http.BackupRequest;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.TargetRequest;
import dev.holdfast.commands.backup.TargetUrl;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.S3Server;
import system.harness.Volume;
import system.snapshots.Content;

/** What tests do with one of a cluster's backup targets. Methods named {@code begin…} return at once; the others wait for success. */
public record Backups(Cluster cluster, TargetName name) {
    public static final String PASSPHRASE = "correct horse — battery \"staple\"";

    public static Backups add(Cluster cluster, String name, TargetRequest request) {
        Backups target = new Backups(cluster, new TargetName(name));
        cluster.succeed(cluster.api().backups().setTarget(target.name, request, Cluster.WAIT));
        return target;
    }

    public static TargetRequest in(Path directory) {
        return new TargetRequest(new TargetUrl("file://" + directory), PASSPHRASE, null, null, null, null);
    }

    public static TargetRequest in(S3Server s3, String endpoint) {
        return new TargetRequest(
                new TargetUrl("s3://" + s3.newBucket() + "/cluster"),
                PASSPHRASE,
                endpoint,
                null,
                s3.accessKey(),
                s3.secretKey());
    }

    /** For a wait on a schedule that keeps the machine busy. Workers have a low priority, and then get a tenth of the time that others do. */
    public static <T> T awaitWorkers(String what, Supplier<T> look, Predicate<T> willDo) {
        return Await.until(what, Await.PATIENCE.multipliedBy(10), Duration.ofMillis(500), look, willDo);
    }

    public OperationInfo begin(Volume volume, String backup) {
        return cluster.api()
                .backups()
                .take(volume.name(), new BackupName(backup), new BackupRequest(name, null), ChangeOptions.NO_WAIT);
    }

    public BackupInfo take(Volume volume, String backup) {
        cluster.succeed(begin(volume, backup));
        return get(volume, backup);
    }

    public BackupInfo get(Volume volume, String backup) {
        return cluster.api().backups().list(name, volume.name()).stream()
                .filter(each -> each.name().value().equals(backup))
                .findFirst()
                .orElseThrow();
    }

    public List<BackupInfo> list() {
        return cluster.api().backups().list(name, null);
    }

    public OperationInfo beginDelete(BackupInfo backup) {
        return cluster.api().backups().delete(name, backup.id(), ChangeOptions.NO_WAIT);
    }

    public OperationInfo verify(BackupInfo backup) {
        return cluster.awaitEnd(cluster.api().backups().verify(name, backup.id(), ChangeOptions.NO_WAIT));
    }

    public OperationInfo beginRestore(BackupInfo backup, String volume, Integer replicas, boolean standby) {
        VolumeRequest request =
                new VolumeRequest(null, replicas, null, null, SourceRequest.of(name, backup.id(), standby));
        return cluster.api().createVolume(new VolumeName(volume), request, ChangeOptions.NO_WAIT);
    }

    /** The digest of a new volume that is restored from the backup. */
    public String restored(BackupInfo backup) {
        cluster.succeed(beginRestore(backup, "restored", 1, false));
        Volume restored = cluster.volume("restored");
        String digest = new Content(restored).onReplicas();
        restored.delete();
        return digest;
    }
}
