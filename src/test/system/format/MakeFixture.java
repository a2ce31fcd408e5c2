package system.format;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import java.nio.file.Path;
import java.util.List;
import system.harness.AgentProxy;
import system.harness.Cluster;
import system.harness.Database;
import system.harness.Hold;
import system.harness.Node;
import system.harness.Sandbox;
import system.harness.Volume;

/** {@code scripts/fixture FILE}: stores a small cluster of the packaged programs, with a rebuild and a delete in flight. */
public final class MakeFixture {
    static final String WRITE = "write -P 42 0 128k";
    static final String READ = "read -P 42 0 128k";
    static final SnapshotName SNAPSHOT = new SnapshotName("first");
    static final String SINCE_SNAPSHOT = " 128k 64k";
    private static final Size SIZE = Size.mebibytes(4);

    private MakeFixture() {}

    public static void main(String... args) {
        try (Cluster cluster = Cluster.ofNodes(2)
                .proxied()
                .serverFlags("--replenish-after-seconds", "0")
                .start()) {
            Sandbox sandbox = cluster.sandbox();
            for (Volume volume :
                    List.of(cluster.createVolume("kept", SIZE, 2), cluster.createVolume("rebuilding", SIZE, 1))) {
                sandbox.run("qemu-io", "-f", "raw", "-c", WRITE, volume.attach(cluster.node(1)));
                volume.detach();
            }
            Volume kept = cluster.volume("kept");
            cluster.succeed(cluster.api().snapshots().take(kept.name(), SNAPSHOT, ChangeOptions.NO_WAIT));
            sandbox.run("qemu-io", "-f", "raw", "-c", "write -P 43" + SINCE_SNAPSHOT, kept.attach(cluster.node(1)));
            kept.detach();
            cluster.createVolume("deleted", SIZE, 1).delete();
            Hold copy = cluster.proxy().holdOrders(AgentProxy.ofType(Order.CopyReplica.class));
            cluster.volume("rebuilding").setReplicaCount(2);
            copy.await();
            Hold delete = cluster.proxy().holdOrders(AgentProxy.ofType(Order.DeleteReplica.class));
            cluster.createVolume("deleting", SIZE, 2).beginDelete();
            delete.await(2);

            cluster.server().kill();
            cluster.nodes().forEach(Node::kill);
            sandbox.run(Sandbox.holdfast("agent", "stop-storage", "node-1", "node-2")
                    .toArray());
            Database database = cluster.server().database();
            sandbox.start(
                            "dump",
                            List.of("pg_dump", "--no-owner", "--file=database.sql", database.uri()),
                            database.environment())
                    .succeed();
            sandbox.run(
                    "tar",
                    "--create",
                    "--gzip",
                    "--sparse",
                    "--owner=0",
                    "--group=0",
                    "--numeric-owner",
                    "--exclude=reserve",
                    "--exclude=*.log",
                    "--file",
                    Path.of(args[0]).toAbsolutePath(),
                    "database.sql",
                    "server/server.id",
                    "node-1",
                    "node-2");
        }
    }
}
