package chaos;

import dev.holdfast.commands.value.Size;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import system.harness.Cluster;
import system.harness.Ledger;
import system.harness.Volume;

/** The volumes, each with its tenant. */
final class Workload {
    static final int REPLICAS = 3;
    static final Size LARGEST = Size.gibibytes(1);

    private static final List<Size> SIZES = List.of(Size.mebibytes(512), LARGEST);

    private final List<Tenant> tenants = new ArrayList<>();
    private final Map<Tenant, Thread> threads = new HashMap<>();
    private final Findings findings;

    Workload(Findings findings) {
        this.findings = findings;
    }

    /** Creates, attaches and fills the volumes, and starts their writers. */
    void start(Cluster cluster, Run.Shape shape, Lookout lookout, ReplicaAudit audit) {
        for (int index = 0; index < shape.volumes(); index++) {
            Size size = SIZES.get(index % SIZES.size());
            Volume volume = cluster.createVolume("volume-" + (index + 1), size, REPLICAS);
            String uri = volume.attach(cluster.nodes().get(index % shape.nodes()));
            Ledger ledger = Ledger.scattered(uri, shape.dataMiB(), size);
            audit.expect(volume.info().id(), size, ledger);
            tenants.add(new Tenant(volume, ledger, lookout, findings));
        }
        for (Tenant tenant : tenants) {
            String name = "the tenant of " + tenant.name();
            threads.put(
                    tenant,
                    Background.start(name, () -> findings.attempt(name, () -> tenant.work(shape.writePause()))));
        }
    }

    /** Requires every writer to get on, and ends them. */
    void finish() {
        tenants.forEach(Tenant::leave);
        Requests.until(
                "the writers to make progress",
                () -> tenants.stream()
                        .filter(tenant -> threads.get(tenant).isAlive())
                        .map(Tenant::name)
                        .toList(),
                List::isEmpty);
    }

    List<Tenant> tenants() {
        return List.copyOf(tenants);
    }

    List<Visit> visits() {
        return tenants.stream().flatMap(tenant -> tenant.visits().stream()).toList();
    }

    List<Visit.Failure> failures() {
        return tenants.stream().flatMap(tenant -> tenant.failures().stream()).toList();
    }
}
