package system.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import system.harness.Cluster;
import system.harness.Node;
import system.harness.Unchecked;

/** One Holdfast cluster, and what the tests put around it. Each part starts when a test first asks for it. */
final class World implements AutoCloseable {
    static final String NODES = "/api/v1/nodes/";

    final Cluster cluster = Cluster.ofNodes(4)
            .proxied()
            .agentFlags(
                    node -> node.value().equals("node-1") ? List.of("--tag", "ssd,fast") : List.of("--tag", "plain"))
            .start();

    private Host host;
    private Csi first;
    private Csi second;
    private Kubernetes kubernetes;
    private Release release;
    private Csi controller;

    Host host() {
        if (host == null) {
            host = new Host(cluster);
        }
        return host;
    }

    /** On node-1, with both services. */
    Csi first() {
        if (first == null) {
            first = host().startPlugin("node-1");
        }
        return first;
    }

    /** On node-2, as the chart runs it. */
    Csi second() {
        if (second == null) {
            second = host().startPlugin("node-2", "--only=node");
        }
        return second;
    }

    /** With the chart installed, its controller running, and a Node for each member. */
    Kubernetes kubernetes() {
        if (kubernetes == null) {
            Stream.of("helm", "kubectl", "grpcurl").forEach(Tools::find);
            kubernetes = new Kubernetes(cluster.sandbox());
            release = new Release(cluster, kubernetes);
            Release.Outcome installed = release.apply("install");
            assertThat(installed.succeeded()).as(installed.output()).isTrue();
            cluster.nodes().forEach(this::register);
            controller = release.startController();
        }
        return kubernetes;
    }

    Release release() {
        kubernetes();
        return release;
    }

    Csi controller() {
        kubernetes();
        return controller;
    }

    void register(Node node) {
        kubernetes.create("/api/v1/nodes", "{'metadata': {'name': '%s'}}", node);
    }

    Path directory(String name) {
        return Unchecked.get(
                () -> Files.createDirectories(cluster.sandbox().root().resolve(name)));
    }

    @Override
    public void close() {
        try (cluster) {
            if (host != null) {
                host.close();
            }
        }
    }
}
