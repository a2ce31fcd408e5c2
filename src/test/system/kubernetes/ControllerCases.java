package system.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.order.Order.CreateReplica;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.VolumeState;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import system.harness.AgentProxy;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Hold;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.Program;
import system.harness.Volume;

/** CSI's Controller service. */
interface ControllerCases {
    String CREATE = "{'name': '%s', 'capacityRange': %s, 'volumeCapabilities': [%s], 'parameters': %s}";

    World world();

    /** zfs-localpv 576. */
    @Test
    default void aCallerThatTimesOutAndAsksAgainGetsTheOneVolume() {
        Csi csi = world().controller();
        Cluster cluster = world().cluster;
        Object[] request = {"slow", "{'requiredBytes': 4194304}", Csi.MOUNT, "{}"};
        Hold slow = cluster.proxy().holdResults(AgentProxy.ofType(CreateReplica.class));

        Program first = csi.begin(Duration.ofSeconds(2), "Controller/CreateVolume", CREATE, request);
        assertThat(first.awaitExit()).isNotZero();
        assertThat(first.output()).containsIgnoringCase("deadline");
        Program again = csi.begin(Await.PATIENCE, "Controller/CreateVolume", CREATE, request);
        slow.await(3);
        assertThat(cluster.volume("slow").info().state()).isEqualTo(VolumeState.CREATING);
        assertThat(csi.call("Controller/ListVolumes", "{}").toString()).doesNotContain("slow");
        assertThat(again.isAlive()).isTrue();
        slow.release();

        String id = Csi.response(again).at("/volume/volumeId").asText();
        assertThat(id).isEqualTo("slow:" + cluster.volume("slow").awaitHealthy().id());
        assertThat(csi.create("slow", "4Mi", Csi.MOUNT, "{}")).isEqualTo(id);
        assertThat(cluster.api().operations(new VolumeName("slow")))
                .extracting(OperationInfo::kind)
                .containsExactly(OperationKind.CREATE);
    }

    @Test
    default void aRepeatThatTheVolumeSatisfiesGetsItAndAnyOtherIsRefused() {
        Csi csi = world().controller();
        String id = csi.create("twice", "8Mi", Csi.MOUNT, "{}");
        world().cluster.createVolume("by-hand", Size.mebibytes(8), 3);

        assertThat(csi.create("twice", "4Mi", Csi.MOUNT, "{}")).isEqualTo(id);
        assertThat(csi.refusal(
                        "Controller/CreateVolume", CREATE, "twice", "{'requiredBytes': 9000000}", Csi.MOUNT, "{}"))
                .startsWith("AlreadyExists");
        assertThat(csi.refusal(
                        "Controller/CreateVolume", CREATE, "twice", "{}", Csi.MOUNT, "{'numberOfReplicas': '2'}"))
                .startsWith("AlreadyExists");
        assertThat(csi.refusal("Controller/CreateVolume", CREATE, "by-hand", "{}", Csi.MOUNT, "{}"))
                .startsWith("AlreadyExists");
        assertThat(csi.refusal(
                        "Controller/CreateVolume", CREATE, "other", "{}", Csi.MOUNT, "{'staleReplicaTimeout': '30'}"))
                .startsWith("InvalidArgument")
                .contains("staleReplicaTimeout");
        assertThat(csi.refusal("Controller/CreateVolume", CREATE, "other", "{}", Csi.MOUNT, "{'diskSelector': 'ssd'}"))
                .startsWith("ResourceExhausted")
                .contains("lacks the tags [ssd]");
    }

    @Test
    default void aLateCallCannotReachALaterVolumeOrAttachment() {
        Csi csi = world().controller();
        String old = csi.create("reused", "4Mi", Csi.MOUNT, "{}");
        csi.delete(old);
        String id = csi.create("reused", "4Mi", Csi.MOUNT, "{}");
        csi.delete(old);
        JsonNode published = csi.publish(id, "node-1");
        csi.unpublish(old, "node-1");
        csi.unpublish(id, "node-2");

        assertThat(csi.publish(id, "node-1")).isEqualTo(published);
        String publish = "{'volumeId': '%s', 'nodeId': '%s', 'volumeCapability': %s}";
        assertThat(csi.refusal("Controller/ControllerPublishVolume", publish, old, "node-1", Csi.MOUNT))
                .startsWith("NotFound");
        assertThat(csi.refusal("Controller/ControllerPublishVolume", publish, id, "node-9", Csi.MOUNT))
                .startsWith("NotFound");
        assertThat(csi.refusal("Controller/ControllerPublishVolume", publish, id, "node-2", Csi.MOUNT))
                .startsWith("FailedPrecondition")
                .contains("node-1");
        assertThat(csi.refusal("Controller/DeleteVolume", "{'volumeId': '%s'}", id))
                .startsWith("FailedPrecondition");
        assertThat(csi.call("Controller/ControllerGetVolume", "{'volumeId': '%s'}", id)
                        .at("/status/publishedNodeIds/0")
                        .asText())
                .isEqualTo("node-1");
    }

    @Test
    default void listsPageAndCapacityIsWhatCanBeCreated() {
        Csi csi = world().controller();
        String parameters = "{'numberOfReplicas': '1', 'nodeSelector': 'Fast', 'diskSelector': 'ssd'}";
        String first = csi.create("list-a", "1Gi", Csi.BLOCK, parameters);
        JsonNode capacity = csi.call("Controller/GetCapacity", "{'parameters': %s}", parameters);
        assertThat(capacity.path("availableCapacity").asLong())
                .isEqualTo(Size.gibibytes(19).bytes());
        String second = csi.create("list-b", capacity.path("maximumVolumeSize").asText(), Csi.BLOCK, parameters);
        assertThat(csi.refusal("Controller/CreateVolume", CREATE, "list-c", "{}", Csi.BLOCK, parameters))
                .startsWith("ResourceExhausted");

        JsonNode page = csi.call("Controller/ListVolumes", "{'maxEntries': 1}");
        assertThat(page.findValuesAsText("volumeId")).containsExactly(first);
        csi.delete(first);
        JsonNode rest =
                csi.call("Controller/ListVolumes", "{'maxEntries': 1, 'startingToken': %s}", page.path("nextToken"));
        assertThat(rest.findValuesAsText("volumeId")).containsExactly(second);
        assertThat(rest.has("nextToken")).isFalse();
    }

    @Test
    default void withDataLocalityAReplicaMovesToTheNodeThatUsesTheVolume() {
        Csi csi = world().controller();
        String id = csi.create("near", "2Mi", Csi.BLOCK, "{'numberOfReplicas': '1', 'dataLocality': 'best-effort'}");
        Volume volume = world().cluster.volume("near");
        Node first = volume.holders().get(0);
        Node other = world().cluster.nodes().stream()
                .filter(node -> !node.equals(first))
                .findFirst()
                .orElseThrow();
        Ledger ledger = Ledger.filled(csi.publish(id, first).path("uri").asText(), Size.mebibytes(1));
        csi.unpublish(id, first);

        String uri = csi.publish(id, other).path("uri").asText();

        volume.await(
                "to have only a local replica",
                info -> info.replicas().stream()
                        .allMatch(replica -> replica.node().equals(other.name())));
        ledger.assertIntact(uri);
        assertThat(volume.events("rebuild.started")).hasSize(1);
    }
}
