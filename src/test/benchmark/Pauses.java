package benchmark;

import dev.holdfast.commands.value.Size;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import system.harness.Cluster;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.Pid;
import system.harness.VerifyingWriter;
import system.harness.Volume;

/** The longest that a verifying writer waits when a process dies or hangs, beside the longest with no fault. */
final class Pauses {
    private static final int ROUNDS = 5;
    private static final Size SIZE = Size.mebibytes(16);

    private final Cluster cluster;
    private final Volume volume;
    private final Node client;
    private final Ledger ledger;

    Pauses(Cluster cluster) {
        this.cluster = cluster;
        volume = cluster.createVolume("pauses", SIZE, 3);
        client = volume.bystander();
        ledger = Ledger.filled(volume.attach(client), SIZE);
    }

    void measure(Report report) {
        cluster.set("replenishAfterSeconds", 0);
        Samples calm = new Samples();
        for (int round = 0; round < ROUNDS; round++) {
            calm.add(pauseDuring(() -> {}));
        }
        Supplier<Pid> replica = () -> volume.holders().get(0).replicaServer();
        Supplier<Pid> engine = () -> client.engine().orElseThrow();
        measure(report, "dead replica", 0.5, replica, Pid::kill, calm);
        measure(report, "hung replica", 10, replica, Pid::freeze, calm);
        measure(report, "dead engine", 3, engine, Pid::kill, calm);
        measure(report, "hung engine", 10, engine, Pid::freeze, calm);
        ledger.assertIntact(volume.uri());
    }

    private void measure(
            Report report, String fault, double target, Supplier<Pid> victim, Consumer<Pid> harm, Samples calm) {
        Samples pauses = new Samples();
        for (int round = 0; round < ROUNDS; round++) {
            Pid process = victim.get();
            pauses.add(pauseDuring(() -> harm.accept(process)));
            process.thaw();
            volume.awaitHealthy();
            cluster.awaitNoLeaks();
        }
        report.atMost("longest pause, " + fault, pauses.longest(), target, "s", pauses + " / no fault " + calm);
    }

    private Duration pauseDuring(Runnable fault) {
        return during(volume, ledger, fault);
    }

    static Duration during(Volume volume, Ledger ledger, Runnable fault) {
        try (VerifyingWriter writer = VerifyingWriter.start(volume.uri(), ledger)) {
            writer.awaitProgress();
            fault.run();
            writer.awaitProgress();
            return writer.longestPause();
        }
    }
}
