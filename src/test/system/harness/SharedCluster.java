package system.harness;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.cluster.SettingsPatch;
import dev.holdfast.commands.summary.VolumeInfo;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * One cluster for all tests of a class, or of a suite of classes, as a static {@code @RegisterExtension} field.
 *
 * <p>After each test it ends all faults, deletes the volumes and backup targets, restores the settings and requires that nothing has
 * leaked. After a failure it prints a diagnosis instead, and the next test gets a new cluster.
 */
public final class SharedCluster implements BeforeEachCallback, AfterEachCallback, AfterAllCallback {
    private static final Set<SharedCluster> KEPT = new HashSet<>();
    private static boolean keeping;

    private final Cluster.Plan plan;
    private Cluster cluster;
    private Settings first;

    public SharedCluster(Cluster.Plan plan) {
        this.plan = plan;
    }

    /** Until {@link #closeKept}, a cluster outlives the class that has used it. */
    public static void keepAcrossClasses() {
        keeping = true;
    }

    public static void closeKept() {
        keeping = false;
        KEPT.forEach(SharedCluster::close);
        KEPT.clear();
    }

    /** Starts it on first use, so that a test class can keep it in a field. */
    public Cluster get() {
        if (cluster == null) {
            cluster = plan.start();
            first = cluster.api().settings();
        }
        return cluster;
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        get();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        boolean reusable = false;
        try {
            if (context.getExecutionException().isEmpty()) {
                tidy();
                reusable = true;
            }
        } finally {
            if (!reusable && cluster != null) {
                System.err.println("=== " + context.getDisplayName() + " failed");
                cluster.printDiagnosis(System.err);
                close();
            }
        }
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (keeping) {
            KEPT.add(this);
        } else {
            close();
        }
    }

    private void close() {
        if (cluster != null) {
            cluster.close();
            cluster = null;
        }
    }

    private void tidy() {
        cluster.revive();
        for (VolumeInfo info : cluster.api().volumes()) {
            Volume volume = new Volume(cluster, info.name());
            if (info.attachment() != null) {
                volume.detach();
            }
            volume.delete();
        }
        cluster.api()
                .backups()
                .targets()
                .forEach(target ->
                        cluster.succeed(cluster.api().backups().removeTarget(target.name(), true, Cluster.WAIT)));
        cluster.succeed(
                cluster.api().changeSettings(Json.MAPPER.convertValue(first, SettingsPatch.class), Cluster.WAIT));
        cluster.awaitNoLeaks();
    }
}
