package system.suites;

import org.junit.platform.suite.api.SelectClasses;
import system.feed.TopicsCases;
import system.incidents.EventSourcingCases;

@SelectClasses({TopicsCases.class, EventSourcingCases.class})
final class WithKafkaIT extends ClusterSuite {}
