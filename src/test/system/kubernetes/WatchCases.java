package system.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import system.harness.AgentProxy;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Hold;
import system.harness.Ledger;
import system.harness.LongRun;
import system.harness.Node;
import system.harness.PlainHttp;
import system.harness.Program;
import system.harness.Volume;

/** The watch, under the chart's service account. */
interface WatchCases {
    /** After the cases that need all four nodes. */
    int LATE = Order.DEFAULT + 1;

    String BUDGETS = "/apis/policy/v1/namespaces/" + Release.NAMESPACE + "/poddisruptionbudgets/";
    String EVENTS = "/api/v1/namespaces/default/events";

    World world();

    @Test
    default void zonesAndCordonsFollowTheNodesThroughARestartOfTheApiServer() {
        Kubernetes kubernetes = world().kubernetes();
        Cluster cluster = world().cluster;
        cluster.succeed(cluster.api().cluster().cordon(cluster.node(2).name(), true, Cluster.WAIT));
        for (Node node : cluster.nodes()) {
            setZone(node, node.equals(cluster.node(4)) ? "'EU_West.b'" : "'eu-west.a'");
        }
        kubernetes.kubectl("cordon", "node-3").succeed();
        awaitMember(3, "to be cordoned", NodeInfo::cordoned);
        awaitMember(4, "to have its zone", member -> new Tag("eu-west.b").equals(member.zone()));
        assertThat(cluster.createVolume("placed", Size.mebibytes(1), 2).holders())
                .containsExactlyInAnyOrder(cluster.node(1), cluster.node(4));

        kubernetes.restartApiServer();
        kubernetes.kubectl("uncordon", "node-3").succeed();
        awaitMember(3, "to be uncordoned", member -> !member.cordoned());
        assertThat(cluster.info(cluster.node(2)).cordoned())
                .as("the operator's own cordon")
                .isTrue();
        cluster.succeed(cluster.api().cluster().cordon(cluster.node(2).name(), false, Cluster.WAIT));
        // By space alone, the nodes that hold nothing yet would be chosen.
        assertThat(cluster.createVolume("spread", Size.mebibytes(1), 2).holders())
                .contains(cluster.node(4));
        assertThat(cluster.api().operations(null))
                .extracting(OperationInfo::note)
                .contains("The Kubernetes Node is cordoned.");

        cluster.nodes().forEach(node -> setZone(node, "null"));
        Await.until("the zones to go", () -> cluster.api().nodes().stream().allMatch(member -> member.zone() == null));
    }

    @Test
    default void aDrainIsBlockedForAsLongAsTheNodeHasTheLastReplica() {
        Kubernetes kubernetes = world().kubernetes();
        Volume volume = world().cluster.createVolume("only", Size.mebibytes(1), 1);
        Node node = volume.holders().get(0);
        String guard = Release.CORE + "/pods/holdfast-guard-" + node;
        kubernetes.await(guard);
        kubernetes.patch(
                guard + "/status",
                "{'status': {'phase': 'Running', 'conditions': [{'type': 'Ready', 'status': 'True'}]}}");
        Await.until(
                "the budget to count the guard",
                () -> kubernetes
                                .await(BUDGETS + "holdfast-guard-" + node)
                                .at("/status/currentHealthy")
                                .asInt()
                        == 1);

        Program drain = kubernetes.kubectl("drain", node, "--ignore-daemonsets");
        Await.until(
                "a refused eviction",
                drain::output,
                output -> output.contains("would violate the pod's disruption budget"));
        assertThat(awaitNotice(node, "DrainBlocked")).contains("last in-sync replica of only");
        String eviction = Tools.json(
                "{'apiVersion': 'policy/v1', 'kind': 'Eviction', 'metadata': {'name': 'holdfast-guard-%s'}}", node);
        assertThat(kubernetes.send("POST", guard + "/eviction", eviction).status())
                .isEqualTo(429);

        volume.setReplicaCount(2);
        assertThat(drain.succeed()).contains("node/" + node + " drained");
        assertThat(volume.holders()).hasSize(2);
        assertThat(kubernetes.find(guard)).isEmpty();

        Node other = volume.holders().stream()
                .filter(holder -> !holder.equals(node))
                .findFirst()
                .orElseThrow();
        kubernetes.kubectl("cordon", other).succeed();
        assertThat(awaitNotice(other, "DrainBlocked")).contains("last in-sync replica of only");
        kubernetes.kubectl("uncordon", node, other).succeed();
        kubernetes.await(guard);
        Await.until(
                "the cordons to go",
                () -> world().cluster.api().nodes().stream().noneMatch(NodeInfo::cordoned));
    }

    @Test
    @LongRun
    default void describingAClaimTellsWhatHappenedToItsVolume() {
        Kubernetes kubernetes = world().kubernetes();
        Cluster cluster = world().cluster;
        String id = world().controller().create("told", "8Mi", Csi.MOUNT, "{'numberOfReplicas': '2'}");
        String sized = "'accessModes': ['ReadWriteOnce'], 'storageClassName': 'holdfast'";
        kubernetes.create(
                "/api/v1/persistentvolumes",
                "{'metadata': {'name': 'told'}, 'spec': {" + sized
                        + ", 'capacity': {'storage': '8Mi'}, 'csi': {'driver': 'csi.holdfast.dev', 'volumeHandle': '%s'}}}",
                id);
        String claims = "/api/v1/namespaces/default/persistentvolumeclaims";
        kubernetes.create(
                claims,
                "{'metadata': {'name': 'data'}, 'spec': {" + sized
                        + ", 'volumeName': 'told', 'resources': {'requests': {'storage': '8Mi'}}}}");
        Await.until(
                "the claim to be bound",
                () -> kubernetes
                        .await(claims + "/data")
                        .at("/status/phase")
                        .asText()
                        .equals("Bound"));

        Volume volume = cluster.volume("told");
        Node holder = volume.holders().get(0);
        volume.attach(holder);
        Hold copy =
                cluster.proxy().holdOrders(AgentProxy.ofType(dev.holdfast.commands.order.Order.CreateReplica.class));
        volume.removeReplica(volume.replicaOn(volume.holders().get(1)).id());
        copy.await();
        cluster.set("rebuildsPerNode", 0);
        OperationInfo rebuild = volume.awaitRunning(OperationKind.REBUILD);
        volume.detach();
        copy.release();
        cluster.awaitEnd(rebuild);
        // The rest happens while the watch is down.
        world().controller().program().kill();
        volume.attach(holder);
        holder.replicaServer().kill();
        Await.until("the fault", () -> !volume.events("volume.faulted").isEmpty());
        world().controller().start();

        String described = Await.until(
                "the story",
                Await.PATIENCE,
                Duration.ofMillis(500),
                () -> kubernetes.kubectl("describe", "pvc", "data").succeed(),
                text -> text.contains("Faulted") && text.contains("AttachmentEnded"));
        assertThat(described)
                .containsPattern("Warning +Degraded .*csi.holdfast.dev")
                .containsOnlyOnce("Rebuilding")
                .containsPattern("Warning +Compensated .* was undone\\. .*detach");
        assertThat(described).containsSubsequence("Degraded", "Rebuilding", "Compensated", "Faulted");
        cluster.set("rebuildsPerNode", Settings.DEFAULTS.rebuildsPerNode());
    }

    @Test
    @Order(LATE)
    default void aDeadNodeIsFailedOverByItsTaintAndRemovedOnlyOnceThatLosesNothing() {
        Kubernetes kubernetes = world().kubernetes();
        Cluster cluster = world().cluster;
        Csi csi = world().controller();
        Node dead = cluster.node(1);
        Volume last = cluster.volume("last");
        String lastId = csi.create("last", "2Mi", Csi.BLOCK, "{'numberOfReplicas': '1', 'nodeSelector': 'ssd'}");
        String id = csi.create("moved", "2Mi", Csi.BLOCK, "{'nodeSelector': 'plain'}");
        Ledger ledger = Ledger.filled(csi.publish(id, dead).path("uri").asText(), Size.mebibytes(1));
        dead.powerOff();

        kubernetes
                .kubectl("taint", "node", dead, "node.kubernetes.io/out-of-service=nodeshutdown:NoExecute")
                .succeed();
        assertThat(awaitNotice(dead, "FailingOver")).contains("volume moved");
        cluster.awaitReachable(dead, false);
        JsonNode condition = csi.call("Controller/ControllerGetVolume", "{'volumeId': '%s'}", lastId)
                .at("/status/volumeCondition");
        assertThat(condition.path("abnormal").asBoolean()).isTrue();
        assertThat(condition.path("message").asText()).contains(dead + ", which holds a replica, is unreachable");
        assertThat(ledger.lostFlushedWrites(
                        csi.publish(id, "node-2").path("uri").asText()))
                .isEmpty();

        kubernetes.delete(World.NODES + dead);
        assertThat(awaitNotice(dead, "NodeDeleted")).contains("still a member");
        assertThat(awaitNotice(dead, "RemovalBlocked")).contains("last usable replica of last");
        assertThat(cluster.api().cluster().status().expectedVotes()).isEqualTo(4);

        last.beginDelete();
        awaitNotice(dead, "MemberRemoved");
        assertThat(cluster.api().cluster().status().members())
                .extracting(member -> member.name().value())
                .containsExactlyInAnyOrder("node-2", "node-3", "node-4");
        assertThat(cluster.api().cluster().status().expectedVotes()).isEqualTo(3);
        Await.until(
                "its guard to go",
                () -> kubernetes
                        .find(Release.CORE + "/pods/holdfast-guard-" + dead)
                        .isEmpty());
        Await.until("its volume to go", () -> !last.exists());
    }

    @Test
    default void theServiceAccountCanReadNoSecretAndChangeNoNode() {
        for (String attempt : List.of(
                "'verb': 'get', 'resource': 'secrets', 'namespace': 'storage'",
                "'verb': 'patch', 'resource': 'nodes'",
                "'verb': 'create', 'resource': 'pods', 'namespace': 'default'")) {
            assertThat(isAllowed(attempt)).as(attempt).isFalse();
        }
        assertThat(isAllowed("'verb': 'watch', 'resource': 'nodes'")).isTrue();
    }

    @Test
    default void theServiceAccountCanMakeAndDeleteNoPodButAGuard() {
        Kubernetes kubernetes = world().kubernetes();
        String token = kubernetes.tokenOf(Release.NAMESPACE, "holdfast-controller");
        String pods = Release.CORE + "/pods";
        String pod =
                "{'metadata': {'name': '%s'}, 'spec': {'automountServiceAccountToken': false, 'containers': [{'name': 'a', 'image': 'a', "
                        + "'securityContext': {'runAsNonRoot': true, 'allowPrivilegeEscalation': false, 'capabilities': {'drop': ['ALL']}}}]%s}}";
        BiFunction<String, String, PlainHttp.Answer> make = (name, more) ->
                kubernetes.sendWith(token, "POST", pods + "?dryRun=All", Tools.json(pod.formatted(name, more)));
        Await.until(
                "the policy to apply",
                () -> make.apply("other", "").body(),
                answer -> answer.contains("only its guards"));

        assertThat(make.apply("holdfast-guard-x", "").status()).isEqualTo(201);
        for (String more :
                List.of(", 'hostPID': true", ", 'volumes': [{'name': 'a', 'secret': {'secretName': 'admin'}}]")) {
            assertThat(make.apply("holdfast-guard-x", more).body()).contains("A guard has no volume");
        }
        kubernetes.create(pods, pod, "other", "");
        assertThat(kubernetes.sendWith(token, "DELETE", pods + "/other", "").body())
                .contains("only its guards");
        kubernetes.delete(pods + "/other");
    }

    private boolean isAllowed(String attempt) {
        String review = "{'spec': {'user': 'system:serviceaccount:storage:holdfast-controller', 'resourceAttributes': {"
                + attempt + "}}}";
        return world().kubernetes()
                .create("/apis/authorization.k8s.io/v1/subjectaccessreviews", review)
                .at("/status/allowed")
                .asBoolean();
    }

    private void setZone(Node node, String value) {
        world().kubernetes()
                .patch(World.NODES + node, "{'metadata': {'labels': {'topology.kubernetes.io/zone': " + value + "}}}");
    }

    private void awaitMember(int number, String what, Predicate<NodeInfo> holds) {
        Cluster cluster = world().cluster;
        Await.until("node-" + number + " " + what, () -> cluster.info(cluster.node(number)), holds);
    }

    /** Returns its message. */
    private String awaitNotice(Node node, String reason) {
        String path = EVENTS + "?fieldSelector=involvedObject.name=" + node + ",reason=" + reason;
        return Await.until(reason + " on " + node, () -> world().kubernetes().list(path), found -> !found.isEmpty())
                .get(0)
                .path("message")
                .asText();
    }
}
