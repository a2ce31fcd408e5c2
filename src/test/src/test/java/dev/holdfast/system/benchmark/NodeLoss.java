package dev.holdfast.system.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.holdfast.api.http.Page;
import dev.holdfast.api.http.VolumeInfo;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.system.harness.Await;
import dev.holdfast.system.harness.Unchecked;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;

/**
 * A simulated node that holds replicas of attached volumes loses power, and every engine that used one says so at once. The time
 * for each replica is compared between a large loss and one of a third of its size.
 */
final class NodeLoss {
    private static final double WITHIN = 1.25;
    private static final int CALLERS = 50;
    private static final int PAGE = 500;

    /** Both in seconds from the loss. */
    private record Loss(int replicas, double released, double queued) {}

    private final SimulatedCluster cluster;
    private final List<SimulatedNode> survivors;

    NodeLoss(SimulatedCluster cluster) {
        this.cluster = cluster;
        this.survivors = cluster.nodes();
    }

    void measure(int replicas, Report report) {
        cluster.real().set("replenishAfterSeconds", 0);
        // At full size, or the time that the JVM takes to compile would count against the small loss, and hide a steep
        // rise.
        lose("warm", replicas);
        Loss small = lose("small", replicas / 3);
        Loss large = lose("large", replicas);
        compare("lost node, I/O released", large, small, Loss::released, report);
        compare("lost node, repairs queued", large, small, Loss::queued, report);
    }

    private static void compare(String what, Loss large, Loss small, ToDoubleFunction<Loss> time, Report report) {
        double each = time.applyAsDouble(large) / large.replicas();
        report.atMost(
                what + ", each",
                each / (time.applyAsDouble(small) / small.replicas()),
                WITHIN,
                "x",
                Report.text(
                        "%d replicas in %.2f s / %d in %.2f s",
                        large.replicas(), time.applyAsDouble(large), small.replicas(), time.applyAsDouble(small)));
    }

    private Loss lose(String round, int replicas) {
        String prefix = "lost-" + round + "-";
        SimulatedNode victim = cluster.join();
        Callers creates =
                new Callers(cluster.target(), (wire, number) -> SimulatedCluster.create(wire, prefix + number));
        List<VolumeInfo> held = List.of();
        while (held.size() < replicas) {
            creates.run(CALLERS, replicas - held.size());
            held = search(prefix + "&node=" + victim.name());
        }
        List<VolumeName> names = held.stream().map(VolumeInfo::name).toList();
        new Callers(
                        cluster.target(),
                        (wire, number) -> SimulatedCluster.change(
                                wire,
                                "POST",
                                names.get(number) + "/attach",
                                "{\"node\": \""
                                        + survivors
                                                .get(number % survivors.size())
                                                .name() + "\"}"))
                .run(CALLERS, names.size());
        cluster.awaitProcessors();

        Set<ReplicaId> gone = victim.replicas();
        assertThat(survivors.stream().mapToInt(node -> node.enginesUsing(gone)).sum())
                .isEqualTo(replicas);
        long start = System.nanoTime();
        victim.close();
        survivors.forEach(node -> node.notice(gone));
        Await.until(
                "every engine to be replaced", () -> survivors.stream().allMatch(node -> node.enginesUsing(gone) == 0));
        double released = (System.nanoTime() - start) / 1e9;
        Await.until(
                "every repair to be queued",
                Await.PATIENCE,
                Duration.ofMillis(200),
                () -> search(prefix).stream()
                        .filter(volume -> names.contains(volume.name()) && !isQueued(volume))
                        .count(),
                left -> left == 0);
        return new Loss(replicas, released, (System.nanoTime() - start) / 1e9);
    }

    /** Its rebuild has begun, or the planner has said what it waits for, such as a free slot. */
    private static boolean isQueued(VolumeInfo volume) {
        return volume.waitingOn() != null
                || volume.replicas().stream().anyMatch(replica -> replica.state() == ReplicaState.REBUILDING);
    }

    private List<VolumeInfo> search(String query) {
        List<VolumeInfo> found = new ArrayList<>();
        try (Wire wire = new Wire(cluster.target())) {
            for (String after = ""; after != null; ) {
                Page<VolumeInfo> page =
                        Unchecked.get(read(wire, "/v1/volumes?limit=" + PAGE + "&search=" + query + after));
                found.addAll(page.items());
                after = page.next() == null ? null : "&after=" + page.next();
            }
        }
        return found;
    }

    private static Callable<Page<VolumeInfo>> read(Wire wire, String path) {
        return () -> Json.MAPPER.readValue(wire.get(path).require(200), new TypeReference<Page<VolumeInfo>>() {});
    }
}
