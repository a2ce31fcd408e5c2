package system.kubernetes;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import system.harness.Cluster;
import system.harness.Program;

/** For the benchmark: a node plugin, as the chart runs it, that takes many volumes into use at once. */
public final class NodePluginLoad {
    public static final int VOLUMES = 30;
    private static final int MOST_ROUNDS = 3;

    private NodePluginLoad() {}

    public static long peakResidentBytes(Cluster cluster, int rounds) {
        try (Host host = new Host(cluster)) {
            Csi controller = host.startPlugin("controller", "--only=controller");
            Csi plugin = host.startPlugin("node-1", "--only=node");
            List<Use> uses = IntStream.range(0, VOLUMES)
                    .mapToObj(number -> {
                        String id = controller.create("used-" + number, "16Mi", Csi.MOUNT, "{}");
                        return new Use(
                                plugin,
                                id,
                                controller.publish(id, "node-1"),
                                Csi.MOUNT,
                                cluster.sandbox().root().resolve("staging-" + number));
                    })
                    .toList();
            for (int round = 0; round < Math.min(rounds, MOST_ROUNDS); round++) {
                atOnce(uses, Use::stage);
                atOnce(uses, use -> use.publish(target(use), false));
                atOnce(uses, use -> use.stats(target(use)));
                uses.forEach(use -> use.end(target(use)));
            }
            return plugin.program().pid().orElseThrow().peakResidentBytes();
        }
    }

    private static void atOnce(List<Use> uses, Function<Use, Program> call) {
        uses.stream().map(call).toList().forEach(Program::succeed);
    }

    private static Path target(Use use) {
        return Path.of(use.staging() + "-pod");
    }
}
