package benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.value.NodeName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Server;

/** A real server as it is shipped, with its PostgreSQL and Kafka, and {@link SimulatedNode}s. */
final class SimulatedCluster implements AutoCloseable {
    private final Cluster cluster;
    private final List<SimulatedNode> nodes = new ArrayList<>();

    SimulatedCluster(int nodeCount, Map<String, String> serverEnvironment) {
        cluster = Cluster.ofNodes(0)
                .withKafka()
                .serverEnvironment(serverEnvironment)
                .start();
        server().awaitReady();
        assertThat(server().database()
                        .column("select setting from pg_settings where name in ('fsync', 'synchronous_commit')"))
                .containsExactly("on", "on");
        for (int i = 0; i < nodeCount; i++) {
            join();
        }
    }

    SimulatedNode join() {
        SimulatedNode node = new SimulatedNode(
                target().as(cluster.api().createJoinToken().token()), new NodeName("simulated-" + (nodes.size() + 1)));
        nodes.add(node);
        return node;
    }

    List<SimulatedNode> nodes() {
        return List.copyOf(nodes);
    }

    Cluster real() {
        return cluster;
    }

    Server server() {
        return cluster.server();
    }

    Wire.Target target() {
        return Wire.Target.of(server());
    }

    /** Returns once the volume has its three replicas. */
    static void create(Wire wire, String name) {
        change(wire, "PUT", name, "{\"size\": \"1Gi\", \"replicaCount\": 3}");
    }

    /** The smallest command that a user can give. */
    static void relabel(Wire wire, String name, int value) {
        change(wire, "PATCH", name, "{\"labels\": {\"n\": \"" + value + "\"}}");
    }

    /** Returns once the operation has succeeded. A server that is overloaded is asked again, and that time counts against it. */
    static void change(Wire wire, String method, String path, String body) {
        Await.until(
                        method + " " + path + " to be taken",
                        Await.PATIENCE,
                        Duration.ofSeconds(1),
                        () -> wire.send(method, "/v1/volumes/" + path + "?wait=120s", body),
                        answer -> !answer.isOverload())
                .require(200);
    }

    /** Waits until every processor, Kafka's too, has handled the log as it is now. */
    void awaitProcessors() {
        String behind =
                "select processor from processor_tokens where (convert_from(token, 'UTF8')::jsonb ->> 'globalIndex')::bigint < "
                        + server().database()
                                .column("select max(position) from events")
                                .get(0);
        Await.until("the processors to catch up", () -> server().database().column(behind), List::isEmpty);
    }

    @Override
    public void close() {
        nodes.forEach(SimulatedNode::close);
        cluster.close();
    }
}
