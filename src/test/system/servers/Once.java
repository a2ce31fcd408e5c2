package system.servers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.audit.JobReport;
import dev.holdfast.api.audit.VerifyRequest;
import dev.holdfast.api.http.EventInfo;
import java.util.List;
import system.harness.Cluster;

/** What has to hold after any failover. */
final class Once {
    private Once() {}

    static void assertNothingLostOrDoneTwice(Cluster cluster) {
        cluster.awaitNoLeaks();
        JobReport verified = cluster.api().audit().verify(new VerifyRequest(List.of()), progress -> {});
        assertThat(verified.phase()).isEqualTo(JobReport.Phase.DONE);
        assertThat(verified.breaches())
                .as("the chain, the promises and the views")
                .isEmpty();
        List<EventInfo> events = cluster.api().events(null);
        assertThat(events.stream()
                        .filter(event -> event.type().contains("operation.ended"))
                        .map(EventInfo::operationId))
                .doesNotHaveDuplicates();
        assertThat(events.stream()
                        .filter(event -> event.type().contains("order.issued"))
                        .map(event -> event.causedBy() + " " + event.data().path("node")
                                + event.data().path("order")))
                .doesNotHaveDuplicates();
        assertThat(cluster.server().database().column("select error from parked_events"))
                .isEmpty();
    }

    static List<EventInfo> nodesLost(Cluster cluster) {
        return cluster.api().events(null).stream()
                .filter(event -> event.type().contains("node.reachability-changed")
                        && !event.data().path("reachable").asBoolean())
                .toList();
    }
}
