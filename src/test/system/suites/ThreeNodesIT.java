package system.suites;

import org.junit.platform.suite.api.SelectClasses;
import system.engine.DataPathCases;
import system.failures.ReturningNodesCases;
import system.snapshots.SchedulesCases;

@SelectClasses({DataPathCases.class, ReturningNodesCases.class, SchedulesCases.class})
final class ThreeNodesIT extends ClusterSuite {}
