package system.suites;

import org.junit.platform.suite.api.SelectClasses;
import system.console.ConsoleCases;
import system.images.ImagesCases;

@SelectClasses({ConsoleCases.class, ImagesCases.class})
final class TwoTaggedNodesIT extends ClusterSuite {}
