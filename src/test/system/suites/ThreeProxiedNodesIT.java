package system.suites;

import org.junit.platform.suite.api.SelectClasses;
import system.backups.BackupCases;
import system.failures.CatchUpCases;
import system.failures.CrashesCases;
import system.failures.DifferencesCases;
import system.failures.ScrubCases;

@SelectClasses({ScrubCases.class, CatchUpCases.class, CrashesCases.class, DifferencesCases.class, BackupCases.class})
final class ThreeProxiedNodesIT extends ClusterSuite {}
