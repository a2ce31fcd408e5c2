package system.suites;

import org.junit.platform.suite.api.SelectClasses;
import system.api.ChangesCases;
import system.api.RefusalsCases;
import system.api.SlowClientsCases;
import system.audit.OutagesCases;
import system.incidents.LateMessagesCases;

/** The slow clients come first, since they count from the server's start. */
@SelectClasses({
    SlowClientsCases.class,
    RefusalsCases.class,
    ChangesCases.class,
    LateMessagesCases.class,
    OutagesCases.class
})
final class TwoSmallNodesIT extends ClusterSuite {}
