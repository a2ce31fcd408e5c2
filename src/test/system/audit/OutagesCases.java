package system.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.event.RequestEvent.ControlPlaneOutage;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TimeSpan;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.projections.audit.PastState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Clusters;
import system.harness.Pid;
import system.harness.SharedCluster;

/** What the audit says of a time in which no server was at work. */
public final class OutagesCases {
    @RegisterExtension
    static final SharedCluster SHARED = Clusters.TWO_SMALL_NODES;

    private final Cluster cluster = SHARED.get();

    enum Fault {
        /** PostgreSQL ends as in a crash, which empties its unlogged tables. */
        HOST_DIES,
        DATABASE_HANGS
    }

    @ParameterizedTest
    @EnumSource
    void anOutageHasOneEventAndNoVolumeIsCalledHealthyDuringIt(Fault fault) {
        cluster.createVolume("data", Size.mebibytes(1), 1);
        int earlier = cluster.server().database().outages().size();
        Instant before = Instant.now();
        Instant renewed = Await.until(
                "the server to note that it is there",
                () -> Instant.ofEpochMilli(Long.parseLong(cluster.server()
                        .database()
                        .column("select floor(extract(epoch from seen_at) * 1000) from control_plane")
                        .get(0))),
                before::isBefore);
        // As any later commit would, this makes the renewal durable.
        cluster.set("minFreePercent", 4);

        Pid postgres = cluster.server().postgres().orElseThrow();
        if (fault == Fault.HOST_DIES) {
            cluster.server().kill();
            postgres.quit();
            postgres.awaitEnd();
        } else {
            postgres.freeze();
            cluster.sandbox().processes().stream()
                    .filter(pid -> pid.program().equals("postgres"))
                    .forEach(Pid::freeze);
        }
        Instant during = Instant.now().plusMillis(2);
        Await.until(
                "an outage that is no hiccup",
                () -> Instant.now().isAfter(during.plusMillis(fault == Fault.HOST_DIES ? 0 : 6000)));
        Instant mended = Instant.now();
        cluster.revive();

        List<ControlPlaneOutage> outages =
                Await.until("the event", () -> cluster.server().database().outages(), all -> all.size() > earlier);
        ControlPlaneOutage outage = outages.get(earlier);
        assertThat(outage.from()).isBetween(renewed, during);
        assertThat(outage.until()).isBetween(mended, Instant.now());
        Await.until(
                "the event's position",
                () -> cluster.cli("why", "data").succeed(),
                text -> text.contains("until " + TimeSpan.show(outage.until())));
        PastState then = stateAt(during);
        assertThat(then.outage()).isEqualTo(outage);
        assertThat(then.volumes().get(0).health()).isEqualTo(Health.UNKNOWN);
        assertThat(stateAt(before).volumes().get(0).health()).isEqualTo(Health.HEALTHY);
        assertThat(cluster.cli("audit", "show", "--at", during).succeed())
                .contains("The control plane was away from", "unknown");
        assertThat(cluster.cli("why", "data", "--at", during).succeed())
                .contains("Its health is unknown")
                .doesNotContain("healthy");
        assertThat(cluster.cli("why", "data").succeed()).contains("healthy since " + TimeSpan.show(outage.until()));
        assertThat(cluster.cli("why", "node-1").succeed()).contains("until " + TimeSpan.show(outage.until()));
        assertThat(cluster.server().database().outages()).hasSize(earlier + 1);
    }

    private PastState stateAt(Instant time) {
        return cluster.api().audit().state(Map.of("volume", "data", "at", time), PastState.class);
    }
}
