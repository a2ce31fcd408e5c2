package system.harness;

import dev.holdfast.commands.value.Size;
import java.util.List;

/** The clusters that several classes of cases share. Each has the suite of the same name. */
public final class Clusters {
    public static final SharedCluster THREE_NODES = new SharedCluster(Cluster.ofNodes(3));

    public static final SharedCluster THREE_PROXIED_NODES =
            new SharedCluster(Cluster.ofNodes(3).proxied());

    public static final SharedCluster FOUR_NODES = new SharedCluster(Cluster.ofNodes(4));

    /** Nodes 1 and 2 share a zone. Each node keeps its NBD port, so that an old address can reach another replica. */
    public static final SharedCluster TWO_ZONES = new SharedCluster(Cluster.ofNodes(3)
            .proxied()
            .agentFlags(node -> List.of(
                    "--zone=" + (node.value().equals("node-3") ? "west" : "east"), "--nbd-port=" + Ports.free())));

    public static final SharedCluster TWO_SMALL_NODES =
            new SharedCluster(Cluster.ofNodes(2).proxied().capacity(Size.gibibytes(1)));

    /** Each node has its name as a tag. The first serves by TLS, and the second in the clear. */
    public static final SharedCluster TWO_TAGGED_NODES = new SharedCluster(Cluster.ofNodes(2)
            .agentFlags(node ->
                    List.of("--tag=" + node, "--nbd-tls=" + (node.value().equals("node-1") ? "on" : "off"))));

    public static final SharedCluster WITH_KAFKA = new SharedCluster(Cluster.ofNodes(2)
            .withKafka()
            .proxied()
            .serverFlags("--kafka-partitions", "3", "--kafka-retention-days", "30"));

    private Clusters() {}
}
