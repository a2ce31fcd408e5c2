package system.suites;

import org.junit.platform.suite.api.SelectClasses;
import system.incidents.RepairStormsCases;
import system.incidents.StaleRebuildCases;

@SelectClasses({StaleRebuildCases.class, RepairStormsCases.class})
final class TwoZonesIT extends ClusterSuite {}
