package dev.holdfast.cli.demo;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.cli.volume.VolumeText;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the API says about the demo's volume and its cluster. */
record DemoClient(HoldfastClient client, VolumeName name) {

    VolumeInfo volume() {
        return client.volume(name);
    }

    String uri() {
        return VolumeText.uri(volume()).orElseThrow(() -> Narrator.failed("the attached volume has no URI"));
    }

    boolean isHealthy() {
        VolumeInfo volume = volume();
        long nodes = volume.replicas().stream()
                .filter(replica -> replica.state() == ReplicaState.IN_SYNC)
                .map(VolumeInfo.ReplicaInfo::node)
                .distinct()
                .count();
        return volume.health() == Health.HEALTHY && nodes == volume.replicaCount();
    }

    Optional<OperationInfo> latestRebuild() {
        return client.operations(name).stream()
                .filter(each -> each.kind() == OperationKind.REBUILD)
                .reduce((earlier, later) -> later);
    }

    OperationInfo operation(OperationId id) {
        return client.operation(id, Duration.ZERO);
    }

    Optional<EventInfo> event(@Nullable EventId id) {
        return client.events(name).stream()
                .filter(event -> event.id().equals(id))
                .findFirst();
    }
}
