package dev.holdfast.sagas.request;

import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Version;
import dev.holdfast.projections.ViewQueries;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.flow.Runner;
import dev.holdfast.sagas.upgrade.Preflight;
import java.util.List;

/** The two steps of an uninstall. A confirmation holds only while the cluster is as it was when the confirmation was offered. */
public final class UninstallRequests {
    private UninstallRequests() {}

    /** What a confirmation is for. The newest create counts too, so that a volume that has come and gone since also voids it. */
    public static String scope(ViewQueries views, ClusterSnapshot cluster, String serverVersion) {
        List<String> volumes = cluster.volumes().stream()
                .map(volume -> volume.id() + " " + volume.facts().spec().size().bytes())
                .toList();
        String version = Preflight.versionOf(cluster).map(Version::value).orElse(serverVersion);
        return List.of(serverVersion, version, views.lastCreate(), volumes).toString();
    }

    public static ClusterCommand confirm(ClusterSnapshot cluster, String confirmationHash, String scopeHash) {
        cluster.state().refuseDuringUpgrade();
        List<String> attached = cluster.volumes().stream()
                .filter(volume -> volume.facts().attachedTo() != null)
                .map(volume -> volume.name().value())
                .toList();
        if (!attached.isEmpty()) {
            throw RefusalCode.VOLUME_ATTACHED.exception(
                    "These volumes are attached: " + Runner.summary(attached) + ".", "Detach them first.");
        }
        List<VolumeId> volumes =
                cluster.volumes().stream().map(ClusterSnapshot.VolumeStatus::id).toList();
        return new ClusterCommand.Uninstall(
                confirmationHash, scopeHash, cluster.view().now(), volumes);
    }
}
