package system.suites;

import org.junit.platform.suite.api.SelectClasses;
import system.failures.HealingCases;
import system.failures.MaintenanceCases;
import system.incidents.FailoverCases;
import system.incidents.LastCopyCases;

@SelectClasses({FailoverCases.class, LastCopyCases.class, HealingCases.class, MaintenanceCases.class})
final class FourNodesIT extends ClusterSuite {}
