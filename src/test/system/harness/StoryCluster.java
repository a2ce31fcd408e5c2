package system.harness;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.function.Supplier;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One cluster for the ordered tests of a class, each of which goes on from where the last left it. After a failure, the rest are skipped. */
public final class StoryCluster implements BeforeEachCallback, AfterEachCallback, AfterAllCallback {
    private final Supplier<Cluster> start;
    private Cluster cluster;
    private String failed;

    public StoryCluster(Supplier<Cluster> start) {
        this.start = start;
    }

    public Cluster get() {
        if (cluster == null) {
            cluster = start.get();
        }
        return cluster;
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        assumeTrue(failed == null, () -> failed + " has failed");
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (failed == null && context.getExecutionException().isPresent()) {
            failed = context.getDisplayName();
            cluster.printDiagnosis(System.err);
        }
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (cluster != null) {
            cluster.close();
        }
    }
}
