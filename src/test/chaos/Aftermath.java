package chaos;

import dev.holdfast.api.http.SnapshotInfo;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeState;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Leaks;
import system.harness.Volume;

/** What has to become true once the faults have stopped. */
record Aftermath(
        Cluster cluster,
        Workload workload,
        ReplicaAudit audit,
        CopyAudit copies,
        BackupAudit backups,
        Findings findings,
        Journal journal) {
    /** A repair that failed again and again backs off for up to five minutes. */
    private static final Duration HEALING = Duration.ofMinutes(10);

    private static final Duration PAUSE = Duration.ofSeconds(1);

    void awaitHealing() {
        cluster.set("rebuildMiBPerSecond", 0);
        awaitHealthy();
        journal.say(findings.haveLostWrites() ? "Writes were lost, so the run ends here." : "Every volume is healthy.");
    }

    void check() {
        if (findings.haveLostWrites()) {
            return;
        }
        workload.finish();
        awaitHealthy();
        if (awaitNone(() -> Leaks.in(cluster))) {
            journal.say("Restoring the backups.");
            backups.checkAndDelete();
            awaitHealthy();
        }
        if (findings.isEmpty() && awaitNoLeaks()) {
            journal.say("Restoring the snapshots.");
            workload.tenants()
                    .forEach(tenant ->
                            copies.checkSnapshots(cluster.volume(tenant.name().value())));
        }
        if (awaitNoLeaks()) {
            journal.say("Comparing the replicas.");
            auditInSilence();
        }
        if (findings.isEmpty()) {
            journal.say("Deleting the volumes.");
            deleteVolumes();
            awaitNoLeaks();
        }
    }

    /** What has lost data may be beyond healing, and the run has failed anyway. */
    private void awaitHealthy() {
        Await.until(
                "every volume to be attached and healthy",
                HEALING,
                PAUSE,
                () -> cluster.api().volumes().stream()
                        .filter(volume -> !isWhole(volume) || !isTidy(volume))
                        .toList(),
                unhealthy -> unhealthy.isEmpty() || findings.haveLostWrites());
    }

    /** No snapshot is left half taken or half deleted, and none that was only for a clone or for a backup that is no base. */
    private boolean isTidy(VolumeInfo volume) {
        List<SnapshotInfo> snapshots = volume.snapshotCount() == 0
                ? List.of()
                : cluster.api().snapshots().list(volume.name());
        return snapshots.stream().allMatch(snapshot -> snapshot.state() == SnapshotState.READY)
                && snapshots.stream().filter(SnapshotInfo::temporary).count() <= backups.basesOf(volume.name());
    }

    private static boolean isWhole(VolumeInfo volume) {
        return volume.state() == VolumeState.ATTACHED
                && volume.health() == Health.HEALTHY
                && volume.replicas().size() == volume.replicaCount()
                && volume.replicas().stream()
                        .allMatch(replica -> replica.state() == ReplicaState.IN_SYNC && !replica.resyncing());
    }

    private boolean awaitNoLeaks() {
        return awaitNone(() -> Stream.concat(Leaks.in(cluster).stream(), backups.leaks().stream())
                .toList());
    }

    private boolean awaitNone(Supplier<List<String>> leftOver) {
        try {
            Await.until("nothing to be left over", Await.PATIENCE, PAUSE, leftOver, List::isEmpty);
            return true;
        } catch (AssertionError e) {
            List<String> leaks = leftOver.get();
            leaks.forEach(leak -> findings.add(Findings.Check.LEAK, leak));
            return leaks.isEmpty();
        }
    }

    /** The audit takes a while and asks for no change, so it is also the time in which no event may be written. */
    private void auditInSilence() {
        long before = cluster.server().database().eventCount();
        audit.checkSizes();
        cluster.api().volumes().forEach(audit::checkContents);
        long written = cluster.server().database().eventCount() - before;
        if (written > 0) {
            findings.add(
                    Findings.Check.STUCK,
                    written + " events were written after event " + before + ", when all was healed");
        }
    }

    private void deleteVolumes() {
        List<Volume> volumes = cluster.api().volumes().stream()
                .map(info -> cluster.volume(info.name().value()))
                .toList();
        volumes.stream().map(Volume::beginDetach).toList().forEach(cluster::succeed);
        volumes.stream().map(Volume::beginDelete).toList().forEach(cluster::succeed);
    }
}
