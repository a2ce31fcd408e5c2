package system.suites;

import org.junit.platform.suite.api.SelectClasses;
import system.engine.DataPathCases;
import system.failures.ReturningNodesCases;

@SelectClasses({DataPathCases.class, ReturningNodesCases.class})
final class ThreeNodesIT extends ClusterSuite {}
