package chaos;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.commands.volume.VolumeState;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import system.harness.Cluster;
import system.harness.Ledger;
import system.harness.Volume;

/**
 * Expansions, snapshots, their deletion, reverts, clones and backups, under the writers and the other faults. Each may be refused or fail,
 * but one that succeeds has to be right. Each method returns whether a request was accepted.
 */
final class LayerFaults {
    static final Set<OperationKind> KINDS = Set.of(
            OperationKind.EXPAND,
            OperationKind.SNAPSHOT,
            OperationKind.DELETE_SNAPSHOT,
            OperationKind.REVERT,
            OperationKind.CLONE,
            OperationKind.BACKUP,
            OperationKind.DELETE_BACKUP);

    /** Few, so that their chains grow long. */
    private static final int MOST_TARGETS = 6;

    private static final int CLONE_REPLICAS = 2;

    /** A revert takes the ledger back, so no snapshot, clone or backup of that volume may be open meanwhile. */
    private record Target(Tenant tenant, ReadWriteLock ledgerUse) {
        VolumeName name() {
            return tenant.name();
        }
    }

    private final Cluster cluster;
    private final ReplicaAudit replicas;
    private final CopyAudit copies;
    private final BackupAudit backups;
    private final List<Target> targets;
    private final AtomicInteger serial = new AtomicInteger();

    LayerFaults(Cluster cluster, List<Tenant> tenants, ReplicaAudit replicas, CopyAudit copies, BackupAudit backups) {
        this.cluster = cluster;
        this.replicas = replicas;
        this.copies = copies;
        this.backups = backups;
        targets = tenants.stream()
                .limit(MOST_TARGETS)
                .map(tenant -> new Target(tenant, new ReentrantReadWriteLock()))
                .toList();
    }

    boolean expand(Attempt attempt) {
        return attempt.onOneOf(targets, target -> {
            VolumeInfo volume = info(target);
            Size larger =
                    volume.sizeBytes().plus(Size.mebibytes(1 + attempt.random().nextInt(8)));
            replicas.allow(volume.id(), larger);
            return inject(
                            attempt,
                            target.name() + " to " + larger.bytes() + " bytes",
                            options -> cluster.api().expand(target.name(), larger, options))
                    .isPresent();
        });
    }

    boolean snapshot(Attempt attempt) {
        return attempt.onOneOf(
                targets, target -> holding(target.ledgerUse().readLock(), () -> take(target, attempt::inject)));
    }

    /** The last one stays, so that the end of the run has one to restore. */
    boolean deleteSnapshot(Attempt attempt) {
        if (copies.kept().size() < 2) {
            return provokeSnapshot(attempt);
        }
        return attempt.onOneOf(copies.kept(), doomed -> {
            copies.mayGo(doomed);
            boolean accepted = inject(
                            attempt,
                            doomed,
                            options -> cluster.api().snapshots().delete(doomed.volume(), doomed.name(), options))
                    .isPresent();
            if (!accepted) {
                copies.mustStay(doomed);
            }
            return accepted;
        });
    }

    boolean revert(Attempt attempt) {
        if (copies.kept().isEmpty()) {
            return provokeSnapshot(attempt);
        }
        CopyAudit.Taken snapshot = attempt.shuffled(copies.kept()).get(0);
        Target target = targets.stream()
                .filter(each -> each.name().equals(snapshot.volume()))
                .findFirst()
                .orElseThrow();
        return holding(target.ledgerUse().writeLock(), () -> {
            CompletableFuture<Boolean> errand = target.tenant().betweenVisits(() -> revert(attempt, target, snapshot));
            Requests.until(
                    "the revert of " + target.name(),
                    () -> {
                        VolumeInfo volume = info(target);
                        if (volume.state() == VolumeState.ATTACHED && !errand.isDone()) {
                            Requests.detach(
                                    cluster, volume.name(), volume.attachment().id());
                        }
                        return errand.isDone();
                    },
                    done -> done);
            return errand.join();
        });
    }

    boolean copy(Attempt attempt) {
        return attempt.onOneOf(
                targets,
                target -> holding(target.ledgerUse().readLock(), () -> {
                    Optional<CopyAudit.Taken> snapshot = attempt.shuffled(copies.kept()).stream()
                            .filter(each -> each.volume().equals(target.name()))
                            .findFirst()
                            .filter(each -> attempt.random().nextBoolean());
                    SourceRequest from = SourceRequest.of(
                            target.name(), snapshot.map(CopyAudit.Taken::name).orElse(null));
                    Volume clone = cluster.volume("clone-" + serial.incrementAndGet());
                    Supplier<Ledger> moment = target.tenant().ledger().beginMoment();
                    Optional<OperationInfo> create = inject(
                            attempt,
                            VolumeSource.describe(target.name(), from.snapshot()) + " as " + clone.name(),
                            options -> cluster.api()
                                    .createVolume(
                                            clone.name(),
                                            new VolumeRequest(null, CLONE_REPLICAS, null, null, from),
                                            options));
                    if (create.isPresent() && Requests.succeeds(cluster, create.get())) {
                        copies.checkClone(
                                clone, snapshot.map(CopyAudit.Taken::ledger).orElseGet(moment), replica -> true);
                        Requests.answered("the deletion of " + clone.name(), clone::beginDelete);
                    }
                    return create.isPresent();
                }));
    }

    boolean backUp(Attempt attempt) {
        return attempt.onOneOf(
                targets,
                target -> holding(target.ledgerUse().readLock(), () -> backups.take(attempt, target.tenant())));
    }

    boolean rot(Attempt attempt) {
        Target target = attempt.shuffled(targets).get(0);
        return holding(target.ledgerUse().readLock(), () -> {
            Volume clone = cluster.volume("rotting-" + serial.incrementAndGet());
            Supplier<Ledger> moment = target.tenant().ledger().beginMoment();
            VolumeRequest request =
                    new VolumeRequest(null, Workload.REPLICAS, null, null, SourceRequest.of(target.name(), null));
            if (Requests.once(options -> cluster.api().createVolume(clone.name(), request, options))
                    .filter(create -> Requests.succeeds(cluster, create))
                    .isEmpty()) {
                return false;
            }
            boolean mended = new Rot(cluster, replicas, copies).inject(attempt, clone, moment.get());
            Requests.answered("the deletion of " + clone.name(), clone::beginDelete);
            return mended;
        });
    }

    private boolean revert(Attempt attempt, Target target, CopyAudit.Taken snapshot) {
        Optional<OperationInfo> revert = inject(
                attempt,
                snapshot,
                options -> cluster.api().snapshots().revert(target.name(), snapshot.name(), options));
        if (revert.isPresent() && Requests.succeeds(cluster, revert.get())) {
            target.tenant().ledger().revertTo(snapshot.ledger());
        }
        return revert.isPresent();
    }

    private boolean provokeSnapshot(Attempt attempt) {
        attempt.onOneOf(
                targets,
                target -> holding(target.ledgerUse().readLock(), () -> take(target, (name, wait) -> wait.run())));
        return false;
    }

    private boolean take(Target target, BiConsumer<Object, Runnable> journal) {
        SnapshotName name = new SnapshotName("snapshot-" + serial.incrementAndGet());
        Supplier<Ledger> moment = target.tenant().ledger().beginMoment();
        Optional<OperationInfo> taking =
                Requests.once(options -> cluster.api().snapshots().take(target.name(), name, options));
        taking.ifPresent(operation -> journal.accept(VolumeSource.describe(target.name(), name), () -> {
            if (Requests.succeeds(cluster, operation)) {
                copies.expect(new CopyAudit.Taken(target.name(), name, moment.get()));
            }
        }));
        return taking.isPresent();
    }

    /** Returns once the operation has ended, in whatever state. */
    private Optional<OperationInfo> inject(
            Attempt attempt, Object target, Function<ChangeOptions, OperationInfo> request) {
        Optional<OperationInfo> accepted = Requests.once(request);
        accepted.ifPresent(operation -> attempt.inject(target, () -> Requests.succeeds(cluster, operation)));
        return accepted;
    }

    private VolumeInfo info(Target target) {
        return Requests.answered(target.name().value(), () -> cluster.api().volume(target.name()));
    }

    private static boolean holding(Lock lock, BooleanSupplier work) {
        if (!lock.tryLock()) {
            return false;
        }
        try {
            return work.getAsBoolean();
        } finally {
            lock.unlock();
        }
    }
}
