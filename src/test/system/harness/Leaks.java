package system.harness;

import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.summary.VolumeInfo;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Compares what a cluster holds with what its volumes account for. It means something only once faults have stopped. */
public final class Leaks {

    private final List<String> found = new ArrayList<>();
    private final List<VolumeInfo> volumes;

    private Leaks(List<VolumeInfo> volumes) {
        this.volumes = volumes;
    }

    /** One line for each difference. */
    public static List<String> in(Cluster cluster) {
        Leaks leaks = new Leaks(cluster.api().volumes());
        cluster.api().nodes().forEach(info -> leaks.checkNode(cluster.node(info.name()), info));
        leaks.checkWork(cluster);
        return leaks.found;
    }

    private void checkWork(Cluster cluster) {
        expectNone(
                "running operations",
                cluster.api().operations(null).stream()
                        .filter(operation -> operation.state() == OperationState.RUNNING)
                        .toList());
        if (cluster.server().postgres().isPresent()) {
            expectNone(
                    "unfinished work in the database",
                    cluster.server().database().column("""
                    select 'order ' || document from view_orders
                    union all select 'saga ' || convert_from(state, 'UTF8') from sagas
                    union all select 'deadline ' || operation_id from deadlines where operation_id is not null and not picked
                    union all select 'parked ' || error from parked_events
                    """));
        }
    }

    private void checkNode(Node node, NodeInfo info) {
        Set<String> replicas = new TreeSet<>();
        Set<String> attachments = new TreeSet<>();
        long reservedBytes = 0;
        long mostForSnapshots = 0;
        for (VolumeInfo volume : volumes) {
            for (VolumeInfo.ReplicaInfo replica : volume.replicas()) {
                if (replica.node().equals(node.name())) {
                    replicas.add(replica.id().value());
                    reservedBytes += volume.sizeBytes().bytes();
                    mostForSnapshots +=
                            volume.snapshotCount() * (volume.sizeBytes().bytes() + (1 << 20));
                }
            }
            if (volume.attachment() != null && volume.attachment().node().equals(node.name())) {
                attachments.add(volume.attachment().id().value());
            }
        }
        long forSnapshots = info.reservedBytes().bytes() - reservedBytes;
        if (forSnapshots < 0 || forSnapshots > mostForSnapshots) {
            found.add(node + "'s reserved bytes: " + info.reservedBytes().bytes() + " instead of " + reservedBytes
                    + " and up to " + mostForSnapshots + " for snapshots");
        }
        expect(node + "'s rebuild slots", 0, info.activeRebuilds());
        expect(node + "'s replicas", replicas, directories(node.replicas()));
        expectNone(node + "'s scratch files", node.onDisks("tmp"));
        for (String folder : List.of("attachments", "run")) {
            expect(
                    node + "'s " + folder,
                    attachments,
                    directories(FileTree.children(node.directory().resolve(folder))));
        }
        List<Pid> processes = node.storageProcesses();
        // A replica server, the frontends, and an engine if the node has needed one.
        int engines = node.engine().isPresent() || !attachments.isEmpty() ? 1 : 0;
        expect(node + "'s processes " + processes, 1 + engines + attachments.size(), processes.size());
        expectNone(
                node + "'s deleted layers that are still open",
                processes.stream()
                        .flatMap(pid -> pid.deletedOpenFiles().stream())
                        .filter(path -> path.toString().contains(".qcow2"))
                        .toList());
    }

    private static Set<String> directories(List<Path> paths) {
        return paths.stream()
                .filter(Files::isDirectory)
                .map(path -> path.getFileName().toString())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private void expectNone(String what, List<?> actual) {
        expect(what, List.of(), actual);
    }

    private <T> void expect(String what, T expected, T actual) {
        if (!expected.equals(actual)) {
            found.add(what + ": " + actual + " instead of " + expected);
        }
    }
}
