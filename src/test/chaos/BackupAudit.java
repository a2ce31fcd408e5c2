package chaos;

import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.api.http.BackupRequest;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.VolumeName;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import system.backups.Backups;
import system.harness.Cluster;
import system.harness.FileTree;
import system.harness.Ledger;
import system.harness.Unchecked;
import system.harness.Volume;

/** Takes and deletes backups in a directory, and checks each that is left in the end, as {@link CopyAudit} checks a snapshot. */
final class BackupAudit {

    /** A backup whose operation succeeded. */
    private record Taken(Tenant tenant, BackupName name, Ledger ledger) {}

    private final Cluster cluster;
    private final CopyAudit copies;
    private final Findings findings;
    private final Path directory;
    private final Backups target;

    private final List<Taken> kept = new CopyOnWriteArrayList<>();
    private final Set<Tenant> tried = ConcurrentHashMap.newKeySet();
    private final AtomicInteger serial = new AtomicInteger();
    private int restored;

    BackupAudit(Cluster cluster, CopyAudit copies, Findings findings) {
        this.cluster = cluster;
        this.copies = copies;
        this.findings = findings;
        directory = Unchecked.get(
                () -> Files.createDirectories(cluster.sandbox().root().resolve("backups")));
        target = Backups.add(cluster, "chaos", Backups.in(directory));
    }

    /** Returns whether the request was accepted. An older backup may be deleted while this one is being taken, even its base. */
    boolean take(Attempt attempt, Tenant tenant) {
        List<Taken> older = attempt.shuffled(kept);
        BackupName name = new BackupName("backup-" + serial.incrementAndGet());
        Supplier<Ledger> moment = tenant.ledger().beginMoment();
        Optional<OperationInfo> taking = Requests.once(options ->
                cluster.api().backups().take(tenant.name(), name, new BackupRequest(target.name(), null), options));
        taking.ifPresent(operation -> attempt.inject(tenant.name() + " as " + name, () -> {
            tried.add(tenant);
            if (!older.isEmpty() && attempt.random().nextInt(3) == 0 && kept.remove(older.get(0))) {
                delete(older.get(0));
            }
            if (Requests.succeeds(cluster, operation)) {
                kept.add(new Taken(tenant, name, moment.get()));
            }
        }));
        return taking.isPresent();
    }

    /** How many temporary snapshots the volume may keep, as the base of its next backup. */
    int basesOf(VolumeName volume) {
        return kept.stream().anyMatch(backup -> backup.tenant().name().equals(volume)) ? 1 : 0;
    }

    /** For when all has healed. One more backup of each volume builds on whatever the faults have left, and has to succeed. */
    void checkAndDelete() {
        for (Tenant tenant : tried) {
            Supplier<Ledger> moment = tenant.ledger().beginMoment();
            kept.add(new Taken(
                    tenant,
                    target.take(cluster.volume(tenant.name().value()), "last").name(),
                    moment.get()));
        }
        List<BackupInfo> listed = target.list();
        List<String> found = listed.stream()
                .map(backup -> backup.volume() + "/" + backup.name())
                .sorted()
                .toList();
        List<String> expected = kept.stream()
                .map(backup -> backup.tenant().name() + "/" + backup.name())
                .sorted()
                .toList();
        if (!found.equals(expected)) {
            findings.add(Findings.Check.WRONG_COPY, "the target lists " + found + " instead of " + expected);
            return;
        }
        kept.forEach(this::restore);
        listed.stream().map(target::beginDelete).toList().forEach(cluster::succeed);
        kept.clear();
    }

    /** For when every backup has been deleted. Only tombstones may stay, which are empty and expire. */
    List<String> leaks() {
        return files().stream()
                .filter(file -> !file.toString().endsWith(".deleted"))
                .map(file -> "the target still has " + directory.relativize(file))
                .toList();
    }

    void addTo(Report report) {
        report.figure("backups restored", restored);
    }

    private void delete(Taken backup) {
        VolumeName volume = backup.tenant().name();
        if (Requests.once(options -> cluster.api().backups().delete(volume, backup.name(), options))
                .isEmpty()) {
            kept.add(backup);
        }
    }

    private void restore(Taken backup) {
        Volume copy = cluster.volume("from-backup-" + ++restored);
        BackupInfo info = target.get(
                cluster.volume(backup.tenant().name().value()), backup.name().value());
        cluster.succeed(target.beginRestore(info, copy.name().value(), 1, false));
        if (!copies.check(
                info.volume() + "-" + info.name(),
                copy.file(copy.info().replicas().get(0)),
                backup.ledger())) {
            findings.add(Findings.Check.WRONG_COPY, copy.name() + " was restored, and has no file");
        }
        copy.delete();
    }

    /** Those of volumes. The control plane's own backup stays. */
    private List<Path> files() {
        return Stream.of("data", "backups")
                .map(directory::resolve)
                .flatMap(FileTree::deepestFirst)
                .filter(Files::isRegularFile)
                .toList();
    }
}
