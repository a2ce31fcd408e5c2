package system.suites;

import org.junit.platform.suite.api.AfterSuite;
import org.junit.platform.suite.api.BeforeSuite;
import org.junit.platform.suite.api.IncludeEngines;
import org.junit.platform.suite.api.Suite;
import system.harness.SharedCluster;

/** Runs classes in turn on one cluster, since starting and warming up a cluster costs as much as many tests. */
@Suite
@IncludeEngines("junit-jupiter")
abstract class ClusterSuite {
    @BeforeSuite
    static void keepTheCluster() {
        SharedCluster.keepAcrossClasses();
    }

    @AfterSuite
    static void closeTheCluster() {
        SharedCluster.closeKept();
    }
}
