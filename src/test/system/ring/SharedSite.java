package system.ring;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Map;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * One site for the tests of a class, as a static {@code @RegisterExtension} field. It skips them where there can be none.
 * After a failure it prints a diagnosis, and the next test gets a new site.
 */
final class SharedSite implements BeforeEachCallback, AfterEachCallback, AfterAllCallback {
    private RingSite site;

    RingSite get() {
        if (site == null) {
            site = new RingSite(Map.of());
        }
        return site;
    }

    /** With a ring, which may have any number of voters. */
    RingSite founded() {
        if (get().api().status().ring() == null) {
            site.found(ByHand.QUICK_TIMING);
        }
        return site;
    }

    /** With no node yet. */
    RingSite fresh() {
        close();
        return get();
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        assumeTrue(Lan.isPossible(), Lan.NEEDS);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (context.getExecutionException().isPresent() && site != null) {
            System.err.println("=== " + context.getDisplayName() + " failed");
            site.cluster().printDiagnosis(System.err);
            close();
        }
    }

    @Override
    public void afterAll(ExtensionContext context) {
        close();
    }

    private void close() {
        if (site != null) {
            site.close();
            site = null;
        }
    }
}
