package benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.holdfast.api.http.Page;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.ReplicaState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import system.harness.Await;
import system.harness.Unchecked;

/**
 * A simulated node that holds replicas of attached volumes loses power, and every engine that used one says so at once. The time
 * for each replica is compared between a large loss and one of a third of its size.
 */
final class NodeLoss {
    private static final double WITHIN = 1.25;
    private static final int CALLERS = 50;
    private static final int PAGE = 500;

    /** Losses of one size, how long it took to release their I/O, and how long to queue their repairs once the node counted as unreachable. */
    private record Losses(int replicas, Samples released, Samples queued) {
        Losses(int replicas) {
            this(replicas, new Samples(), new Samples());
        }
    }

    private final SimulatedCluster cluster;
    private final List<SimulatedNode> survivors;

    NodeLoss(SimulatedCluster cluster) {
        this.cluster = cluster;
        this.survivors = cluster.nodes();
    }

    void measure(int replicas, int rounds, Report report) {
        cluster.real().set("replenishAfterSeconds", 0);
        // At full size, or the JVM's compiling would count against the small loss, and hide a steep rise.
        lose("warm", new Losses(replicas));
        Losses small = new Losses(replicas / 3);
        Losses large = new Losses(replicas);
        for (int round = 0; round < rounds; round++) {
            lose("small" + round, small);
            lose("large" + round, large);
        }
        compare("lost node, I/O released", large, small, Losses::released, report);
        compare("lost node, repairs queued", large, small, Losses::queued, report);
    }

    private static void compare(
            String what, Losses large, Losses small, Function<Losses, Samples> times, Report report) {
        double each = times.apply(large).median() / large.replicas();
        report.atMost(
                what + ", each",
                each / (times.apply(small).median() / small.replicas()),
                WITHIN,
                "x",
                Report.text(
                        "%d replicas in %s / %d in %s",
                        large.replicas(), times.apply(large), small.replicas(), times.apply(small)));
    }

    private void lose(String round, Losses losses) {
        int replicas = losses.replicas();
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
        losses.released().add(Duration.ofNanos(System.nanoTime() - start));
        Await.until(
                "the node to count as unreachable",
                () -> !cluster.real().api().node(victim.name()).reachable());
        long unreachable = System.nanoTime();
        Await.until(
                "every repair to be queued",
                Await.PATIENCE,
                Duration.ofMillis(200),
                () -> search(prefix).stream()
                        .filter(volume -> names.contains(volume.name()) && !isQueued(volume))
                        .count(),
                left -> left == 0);
        losses.queued().add(Duration.ofNanos(System.nanoTime() - unreachable));
        // No copy ends, so only this frees their rebuild slots for the next loss. Each waits for the lost node, so all
        // go at once.
        new Callers(cluster.target(), (wire, number) -> {
                    SimulatedCluster.change(wire, "POST", names.get(number) + "/detach", "{}");
                    SimulatedCluster.change(wire, "DELETE", names.get(number).value(), "");
                })
                .run(names.size(), names.size());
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
