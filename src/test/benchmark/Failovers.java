package benchmark;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.VolumeRequest;
import java.util.Map;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Server;
import system.servers.Outage;

/**
 * How long work stands still when one of two servers fails: from the fault until a create that was asked for just then
 * has succeeded. That takes a client, both agents, the sagas, the orders and the views.
 */
final class Failovers {
    private final Cluster cluster;
    private int volumes;

    private Failovers(Cluster cluster) {
        this.cluster = cluster;
    }

    static void measure(int rounds, Map<String, String> environment, Report report) {
        try (Cluster cluster = Cluster.ofNodes(2)
                .servers(2)
                .withKafka()
                .serverEnvironment(environment)
                .start()) {
            Failovers failovers = new Failovers(cluster);
            for (Outage outage : Outage.values()) {
                failovers.measure(outage, rounds, report);
            }
        }
    }

    private void measure(Outage outage, int rounds, Report report) {
        Samples calm = new Samples();
        Samples struck = new Samples();
        for (int round = 0; round < rounds; round++) {
            create();
            calm.time(this::create);
            outage.strike(cluster);
            struck.time(this::create);
            cluster.revive();
            cluster.servers().forEach(Server::awaitReady);
            // Only a server that has been on the roll for a while may take another for frozen.
            Await.until(
                    "both servers to have settled",
                    () -> cluster.server()
                                    .database()
                                    .column(
                                            "select run from servers where not evicted and joined_at < now() - interval '6 seconds'")
                                    .size()
                            == 2);
        }
        report.atMost(
                "work resumes, " + TypeNames.spell(outage),
                struck.longest(),
                15,
                "s",
                "a create took " + struck + " / no fault " + calm);
    }

    private void create() {
        VolumeName name = new VolumeName("failover-" + volumes++);
        VolumeRequest request = Json.MAPPER.convertValue(Map.of("size", "1Mi", "replicaCount", 2), VolumeRequest.class);
        cluster.succeed(Await.until(
                "a server to take the create",
                () -> cluster.api().createVolume(name, request, Cluster.WAIT),
                taken -> true));
    }
}
