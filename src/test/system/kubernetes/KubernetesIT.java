package system.kubernetes;

import dev.holdfast.commands.summary.VolumeInfo;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.opentest4j.TestAbortedException;
import system.harness.Volume;

/** One class, so that all cases share one cluster and one API server. Those that use either up are ordered last. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
final class KubernetesIT
        implements ControllerCases,
                MountCases,
                LiveMountCases,
                GrowthCases,
                LifecycleCases,
                BackupClassCases,
                WatchCases,
                HelmCases {
    private static World world;

    /** A failure may have left anything, so the next case gets a new world. */
    @RegisterExtension
    static final AfterTestExecutionCallback DIAGNOSIS = context -> {
        if (world != null
                && context.getExecutionException()
                        .filter(failure -> !(failure instanceof TestAbortedException))
                        .isPresent()) {
            world.cluster.printDiagnosis(System.err);
            stop();
        }
    };

    @Override
    public World world() {
        if (world == null) {
            world = new World();
        }
        return world;
    }

    @AfterEach
    void deleteVolumes() {
        if (world != null) {
            for (VolumeInfo info : world.cluster.api().volumes()) {
                Volume volume = new Volume(world.cluster, info.name());
                if (info.attachment() != null) {
                    volume.detach();
                }
                volume.delete();
            }
        }
    }

    @AfterAll
    static void stop() {
        if (world != null) {
            world.close();
            world = null;
        }
    }
}
