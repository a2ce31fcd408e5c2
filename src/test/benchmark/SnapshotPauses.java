package benchmark;

import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import system.harness.Cluster;
import system.harness.Ledger;
import system.harness.Volume;

/** The longest that a verifying writer waits while a snapshot is taken, on a small volume and on a large one. */
final class SnapshotPauses {
    static final Size LARGE = Size.gibibytes(1024);

    private static final Size SMALL = Size.mebibytes(16);
    private static final int ROUNDS = 9;
    private static final double TARGET_SECONDS = 0.5;

    private final Cluster cluster;

    SnapshotPauses(Cluster cluster) {
        this.cluster = cluster;
    }

    void measure(Report report) {
        Samples small = measure(report, SMALL, 8);
        Samples large = measure(report, LARGE, 512);
        report.beside("snapshot pause, " + LARGE, large, SMALL.toString(), small);
    }

    private Samples measure(Report report, Size size, int dataMiB) {
        Volume volume = cluster.createVolume("snapshots", size, 3);
        Ledger ledger = Ledger.scattered(volume.attach(volume.bystander()), dataMiB, size);
        Samples pauses = new Samples();
        Samples calm = new Samples();
        Samples whole = new Samples();
        for (int round = 0; round < ROUNDS; round++) {
            SnapshotName name = new SnapshotName("round-" + round);
            calm.add(Pauses.during(volume, ledger, () -> {}));
            pauses.add(Pauses.during(
                    volume,
                    ledger,
                    () -> whole.time(
                            () -> cluster.succeed(cluster.api().snapshots().take(volume.name(), name, Cluster.WAIT)))));
        }
        ledger.assertIntact(volume.uri());
        volume.detach();
        volume.delete();
        report.atMost(
                "longest pause, snapshot of " + size,
                pauses.longest(),
                TARGET_SECONDS,
                "s",
                pauses + " / no snapshot " + calm + "; the request took " + whole);
        return pauses;
    }
}
