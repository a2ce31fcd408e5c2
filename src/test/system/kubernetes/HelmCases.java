package system.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.commands.value.Size;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import system.harness.Cluster;
import system.harness.Ledger;
import system.harness.LongRun;
import system.harness.Unchecked;
import system.harness.Volume;

/** The chart, under a real Helm. */
interface HelmCases {
    World world();

    @Test
    default void theSchemaRefusesWhatTheProgramsWould() {
        for (String value : List.of(
                "database.url=",
                "storageClass.parameters.staleReplicaTimeout=30",
                "agents[0].name=a,agents[0].disks[0]=../etc")) {
            Release.Outcome refused = world().release().apply("upgrade", "--set", value);
            assertThat(refused.succeeded()).as(value).isFalse();
            assertThat(refused.output()).contains("don't meet the specifications of the schema");
        }
    }

    @Test
    default void everyOptionalValueGivesObjectsThatTheApiServerAccepts() {
        Release release = world().release();
        String values =
                "adminTokenSecret=,images.tag=pinned,images.pullSecrets={registry},kafka.configSecret=kafka,preflight.except={scratch},"
                        + "server.replicas=2,server.logFormat=json,server.otlpEndpoint=http://127.0.0.1:4318,"
                        + "agents[0].name=fast,agents[0].tags={ssd},agents[0].disks={mnt/a:900Gi},agents[0].nodeSelector.disk=ssd,agents[1].name=slow,"
                        + "node.tolerations[0].operator=Exists,storageClass.name=other,storageClass.default=true,storageClass.parameters.numberOfReplicas=2";
        Path rendered = world().directory("helm").resolve("rendered.yaml");
        Unchecked.run(() -> Files.writeString(
                rendered, release.apply("template", "--set", values).output()));

        assertThat(world().kubernetes()
                        .kubectl(
                                "apply",
                                "--namespace",
                                Release.NAMESPACE,
                                "--server-side",
                                "--force-conflicts",
                                "--dry-run=server",
                                "--output=json",
                                "--filename",
                                rendered)
                        .succeed())
                .contains(
                        "holdfast-agent-slow",
                        "--disk=/var/lib/holdfast/mnt/a:900Gi",
                        "--kafka-config=",
                        "PodDisruptionBudget",
                        "podAntiAffinity",
                        "/q/ping",
                        "--log-format=json",
                        "--otlp-endpoint=",
                        "holdfast-node:pinned",
                        "holdfast-admin",
                        "csi-resizer",
                        "csi-snapshotter",
                        "\"allowVolumeExpansion\": true",
                        "--guard-pull-secret=registry",
                        "scratch");
    }

    @Test
    @LongRun
    default void anUpgradeKeepsThePortsAndTheCertificateUnlessItIsToldOtherwise() {
        Release release = world().release();
        String authority = release.authority();
        assertThat(servicePorts()).containsExactly("7443");

        assertThat(release.apply("upgrade", "--no-hooks", "--set", "tls.mode=disabled")
                        .succeeded())
                .isTrue();
        assertThat(release.apply("upgrade", "--no-hooks").succeeded()).isTrue();
        assertThat(servicePorts()).containsExactly("7480");
        assertThat(release.apply("upgrade", "--dry-run=server", "--set", "tls.mode=optional")
                        .output())
                .contains("port: 7480", "port: 7443")
                .containsOnlyOnce("value: http://holdfast.");
        assertThat(release.apply("upgrade", "--no-hooks", "--set", "tls.mode=required")
                        .succeeded())
                .isTrue();
        assertThat(servicePorts()).containsExactly("7443");
        assertThat(release.authority()).isEqualTo(authority);
    }

    private List<String> servicePorts() {
        return world().kubernetes()
                .await(Release.CORE + "/services/holdfast")
                .at("/spec/ports")
                .findValuesAsText("port");
    }

    /** Longhorn's uninstaller ran after a failed upgrade, and erased the volumes. This ends with a confirmed uninstall, so it is last. */
    @Test
    @Order(WatchCases.LATE + 1)
    default void noUpgradeRollbackOrUninstallDeletesData() {
        Release release = world().release();
        Cluster cluster = world().cluster;
        Ledger ledger = Ledger.filled(
                cluster.createVolume("old", Size.mebibytes(1), 2).attach(cluster.node(2)), Size.mebibytes(1));
        String first = cluster.api().cluster().status().serverVersion();
        String next = later(first, 1);
        String storage = storagePods().at("/metadata/uid").asText();

        assertThat(step(ledger, true, release.apply("upgrade", "--set", "version=" + next))
                        .hooks())
                .contains("may go to " + next);
        assertThat(serverImage()).isEqualTo("holdfast:" + next);
        step(ledger, true, release.helm("rollback"));
        assertThat(serverImage()).isEqualTo("holdfast:" + first);
        step(ledger, true, release.apply("upgrade", "--set", "version=" + next));

        assertThat(step(ledger, false, release.apply("upgrade", "--set", "version=" + later(first, 3)))
                        .hooks())
                .contains("version-path");
        assertThat(serverImage()).isEqualTo("holdfast:" + next);
        // This one fails half-way, because a StorageClass cannot be changed.
        assertThat(step(
                                ledger,
                                false,
                                release.apply("upgrade", "--no-hooks", "--set", "storageClass.parameters.fsType=xfs"))
                        .hooks())
                .isEmpty();
        assertThat(step(ledger, false, release.helm("uninstall")).hooks())
                .contains("refused, because there are volumes: old");
        step(ledger, true, release.helm("rollback", 1, "--no-hooks"));
        assertThat(serverImage()).isEqualTo("holdfast:" + first);

        assertThat(step(ledger, true, release.helm("uninstall", "--no-hooks")).hooks())
                .isEmpty();
        assertThat(world().kubernetes().find(Release.APPS + "/deployments/holdfast-server"))
                .isEmpty();
        step(ledger, true, release.apply("install"));
        assertThat(storagePods().at("/metadata/uid").asText()).isEqualTo(storage);
        assertThat(storagePods().at("/spec/updateStrategy/type").asText()).isEqualTo("OnDelete");
        assertThat(storagePods().at("/spec/template/spec/tolerations").findValuesAsText("effect"))
                .containsExactly("NoExecute");

        cluster.api().cluster().offerUninstall(null);
        assertThat(step(ledger, false, release.helm("uninstall")).hooks())
                .as("an offer is no confirmation")
                .contains("refused");
        cluster.volume("old").detach();
        String confirmation = cluster.api().cluster().offerUninstall(null).confirmation();
        cluster.succeed(cluster.api().cluster().uninstall(confirmation, Cluster.WAIT));
        Release.Outcome confirmed = release.helm("uninstall");
        assertThat(confirmed.succeeded()).as(confirmed.output()).isTrue();
        assertThat(confirmed.hooks()).contains("has been confirmed");
    }

    /** After each step, the old volume and a new one both attach and read back. */
    private Release.Outcome step(Ledger ledger, boolean succeeds, Release.Outcome outcome) {
        assertThat(outcome.succeeded()).as("%s", outcome).isEqualTo(succeeds);
        Cluster cluster = world().cluster;
        Volume old = cluster.volume("old");
        ledger.assertIntact(old.uri());
        old.detach();
        ledger.assertIntact(old.attach(cluster.node(2)));
        Volume fresh = cluster.createVolume("new", Size.mebibytes(1), 1);
        String uri = fresh.attach(cluster.node(3));
        Ledger.filled(uri, Size.mebibytes(1)).assertIntact(uri);
        fresh.detach();
        fresh.delete();
        return outcome;
    }

    private JsonNode storagePods() {
        return world().kubernetes().await(Release.APPS + "/daemonsets/holdfast-storage");
    }

    private String serverImage() {
        return world().kubernetes()
                .await(Release.APPS + "/deployments/holdfast-server")
                .at("/spec/template/spec/containers/0/image")
                .asText();
    }

    private static String later(String version, int minors) {
        String[] parts = version.split("\\.", -1);
        return parts[0] + "." + (Integer.parseInt(parts[1]) + minors) + ".0";
    }
}
