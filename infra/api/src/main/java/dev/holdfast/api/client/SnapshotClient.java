package dev.holdfast.api.client;

import dev.holdfast.api.http.ExportRequest;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.SnapshotInfo;
import dev.holdfast.api.http.TransferInfo;
import dev.holdfast.api.http.TransferKey;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import java.time.Duration;
import java.util.List;
import java.util.TreeMap;

/** The routes of snapshots and transfers, under the rules of {@link HoldfastClient}. */
public record SnapshotClient(HoldfastClient api) {

    /** Oldest first. */
    public List<SnapshotInfo> list(VolumeName volume) {
        return api.all(pathOf(volume) + "/snapshots", new TreeMap<>(), SnapshotInfo.class);
    }

    /** None if there is no such volume. */
    public List<SnapshotInfo> find(VolumeName volume) {
        return HoldfastClient.unlessVolumeIsGone(() -> list(volume)).orElse(List.of());
    }

    /** It asks only about a volume that has some. */
    public List<SnapshotInfo> of(VolumeInfo volume) {
        return volume.snapshotCount() == 0 ? List.of() : find(volume.name());
    }

    public SnapshotInfo get(VolumeName volume, SnapshotName name) {
        return api.get(pathOf(volume, name), SnapshotInfo.class);
    }

    public OperationInfo take(VolumeName volume, SnapshotName name, ChangeOptions options) {
        return api.change("PUT", pathOf(volume, name), null, options);
    }

    public OperationInfo delete(VolumeName volume, SnapshotName name, ChangeOptions options) {
        return api.change("DELETE", pathOf(volume, name), null, options);
    }

    public OperationInfo revert(VolumeName volume, SnapshotName name, ChangeOptions options) {
        return api.change("POST", pathOf(volume, name) + "/revert", null, options);
    }

    public OperationInfo export(VolumeName volume, ExportRequest request, ChangeOptions options) {
        return api.change("POST", pathOf(volume) + "/export", request, options);
    }

    /** Refused with {@code no-transfer} until the import or export is ready for its client, and after it has ended. */
    public TransferInfo transfer(OperationId id) {
        return api.get("/v1/operations/" + id + "/transfer", TransferInfo.class);
    }

    /** For a transfer that is served by TLS. */
    public TransferKey transferKey(OperationId id) {
        return api.get("/v1/operations/" + id + "/transfer/key", TransferKey.class);
    }

    public OperationInfo renew(OperationId id) {
        return api.change("POST", "/v1/operations/" + id + "/renew", null, ChangeOptions.waiting(Duration.ZERO));
    }

    public OperationInfo finish(OperationId id, ChangeOptions options) {
        return api.change("POST", "/v1/operations/" + id + "/finish", null, options);
    }

    private static String pathOf(VolumeName volume) {
        return "/v1/volumes/" + volume;
    }

    private static String pathOf(VolumeName volume, SnapshotName name) {
        return pathOf(volume) + "/snapshots/" + name;
    }
}
