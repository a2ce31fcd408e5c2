package system.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.TargetRequest;
import dev.holdfast.commands.backup.TargetUrl;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.Order.UploadBackup;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TargetName;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import system.harness.AgentProxy;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Hold;
import system.harness.Ledger;
import system.harness.Program;

/** VolumeSnapshots that are backups, with the calls that csi-snapshotter and csi-provisioner make. */
interface BackupClassCases {
    World world();

    @Test
    default void aBackupOutlivesItsVolumeAndIsRestoredFromATargetOfAnotherName() {
        Csi csi = world().controller();
        Cluster cluster = world().cluster;
        String claim = "'csi.storage.k8s.io/pvc/namespace': 'shop', 'csi.storage.k8s.io/pvc/name': ";
        String id = csi.create(
                "saved",
                "4Mi",
                Csi.BLOCK,
                "{'numberOfReplicas': '1', 'fsType': 'ext4', 'dataLocality': 'best-effort', " + claim + "'old'}");
        String uri = csi.publish(id, cluster.volume("saved").holders().get(0))
                .path("uri")
                .asText();
        Ledger then = Ledger.filled(uri, Size.mebibytes(2));
        addTarget("offsite", "outlives");

        Hold upload = cluster.proxy().holdOrders(AgentProxy.ofType(UploadBackup.class));
        JsonNode taken = Csi.response(backUp("nightly", id, "{'type': 'bak'}")).path("snapshot");
        String handle = taken.path("snapshotId").asText();
        cluster.sandbox()
                .start(List.of("qemu-io", "-f", "raw", "-c", "write -P 9 0 4M", uri))
                .succeed();
        csi.unpublish(id, "");
        assertThat(handle).startsWith("offsite:bak-");
        assertThat(taken.path("readyToUse").asBoolean()).isFalse();
        assertThat(Csi.failure(csi.copy("early", handle, "{}", Csi.BLOCK, "{}")))
                .startsWith("Aborted");
        assertThat(csi.refusal("Controller/DeleteVolume", "{'volumeId': '%s'}", id))
                .startsWith("FailedPrecondition")
                .contains("backup");
        upload.release();
        JsonNode ready = Await.until(
                "the upload",
                () -> Csi.response(backUp("nightly", id, "{'type': 'bak'}")).path("snapshot"),
                snapshot -> snapshot.path("readyToUse").asBoolean());
        for (String field : List.of("snapshotId", "sourceVolumeId", "creationTime", "sizeBytes")) {
            assertThat(ready.required(field)).isEqualTo(taken.required(field));
        }
        assertThat(snapshots("{'sourceVolumeId': '%s'}", id)).containsExactly(ready);
        csi.delete(id);
        assertThat(cluster.volume("saved").exists()).isFalse();

        removeTarget("offsite");
        addTarget("elsewhere", "outlives");
        assertThat(snapshots("{'snapshotId': '%s'}", handle)).containsExactly(ready);
        String range = "{'requiredBytes': 8388608}";
        String parameters = "{'numberOfReplicas': '2', " + claim + "'new'}";
        JsonNode back = Csi.response(csi.copy("back", handle, range, Csi.BLOCK, parameters))
                .path("volume");
        String restored = back.path("volumeId").asText();
        assertThat(back.path("capacityBytes").asLong()).isEqualTo(8 << 20);
        assertThat(back.at("/contentSource/snapshot/snapshotId").asText()).isEqualTo(handle);
        assertThat(cluster.volume("back").info().labels())
                .containsAllEntriesOf(Map.of(
                        "csi.holdfast.dev/claim", "shop/new",
                        "csi.holdfast.dev/fs-type", "",
                        "holdfast.dev/data-locality", ""));
        assertThat(Csi.failure(backUp("nightly", restored, "{'type': 'backup'}")))
                .startsWith("AlreadyExists");

        csi.deleteSnapshot(handle);
        csi.deleteSnapshot(handle);
        assertThat(backups()).isEmpty();
        assertThat(Csi.failure(csi.copy("late", handle, "{}", Csi.BLOCK, "{}"))).startsWith("NotFound");
        assertThat(Csi.response(csi.copy("back", handle, range, Csi.BLOCK, parameters))
                        .path("volume"))
                .isEqualTo(back);
        then.assertIntact(csi.publish(restored, "node-2").path("uri").asText());
        removeTarget("elsewhere");
    }

    @Test
    default void aBackupThatFailsAfterItsIdWasGivenOutIsNotTakenAgain() {
        Csi csi = world().controller();
        Cluster cluster = world().cluster;
        String id = csi.create("unsaved", "2Mi", Csi.BLOCK, LifecycleCases.ONE_REPLICA);
        String parameters = "{'type': 'backup', 'target': 'offsite'}";
        assertThat(Csi.failure(backUp("first", id, parameters))).contains("offsite");
        assertThat(Csi.failure(backUp("first", id, "{'type': 'backup'}"))).contains("no backup target");
        addTarget("offsite", "fails");

        Hold upload = cluster.proxy().holdOrders(AgentProxy.ofType(UploadBackup.class));
        String failed = Csi.response(backUp("first", id, parameters))
                .at("/snapshot/snapshotId")
                .asText();
        OperationInfo backup = cluster
                .api()
                .operations(cluster.volume("unsaved").name())
                .stream()
                .filter(operation -> operation.kind() == OperationKind.BACKUP)
                .findFirst()
                .orElseThrow();
        cluster.api().cancel(backup.id(), Cluster.WAIT);
        assertThat(Csi.failure(backUp("first", id, parameters)))
                .startsWith("Internal")
                .contains(backup.id().value(), "did not succeed");
        csi.deleteSnapshot(failed);

        csi.deleteSnapshot(Csi.response(backUp("second", id, parameters))
                .at("/snapshot/snapshotId")
                .asText());
        upload.release();
        csi.delete(id);
        assertThat(backups()).isEmpty();
        removeTarget("offsite");
    }

    private Program backUp(String name, String volume, String parameters) {
        return world().controller()
                .begin(
                        Await.PATIENCE,
                        "Controller/CreateSnapshot",
                        "{'name': '%s', 'sourceVolumeId': '%s', 'parameters': %s}",
                        name,
                        volume,
                        parameters);
    }

    private List<JsonNode> snapshots(String request, Object... values) {
        return world().controller()
                .call("Controller/ListSnapshots", request, values)
                .findValues("snapshot");
    }

    private List<BackupInfo> backups() {
        return world().cluster.api().backups().list(null, null);
    }

    private void addTarget(String name, String directory) {
        Cluster cluster = world().cluster;
        TargetRequest request = new TargetRequest(
                new TargetUrl("file://" + world().directory(directory)), "a long passphrase", null, null, null, null);
        cluster.succeed(cluster.api().backups().setTarget(new TargetName(name), request, Cluster.WAIT));
    }

    private void removeTarget(String name) {
        Cluster cluster = world().cluster;
        Await.until(
                "the target's clean-ups",
                () -> cluster.api().operations(null).stream().allMatch(operation -> operation.endedAt() != null));
        cluster.succeed(cluster.api().backups().removeTarget(new TargetName(name), true, Cluster.WAIT));
    }
}
