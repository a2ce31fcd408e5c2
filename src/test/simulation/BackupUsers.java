package simulation;

import dev.holdfast.commands.Reply;
import dev.holdfast.commands.TargetCommand;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.Standby;
import dev.holdfast.commands.backup.TargetAddress;
import dev.holdfast.commands.backup.TargetUrl;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.request.BackupRequests;
import dev.holdfast.sagas.request.IfMatch;
import dev.holdfast.sagas.request.Intent;
import dev.holdfast.sagas.request.OperationRequests;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Those who back volumes up, restore them and keep standbys, and the trouble that targets have. */
final class BackupUsers {

    /** The volume that backups are restored into. */
    static final VolumeName RESTORED = new VolumeName("r");

    private final World world;
    private final ModelServer server;
    private final Network network;
    private final Ledger ledger;
    private final Users users;

    /** A volume of another cluster, whose backups cost no steps here, and so keep a standby busy. */
    private final VolumeId remote;

    private final long[] remoteContent = new long[ModelReplica.BLOCKS];
    private Size remoteSize = Size.mebibytes(512);

    BackupUsers(World world, ModelServer server, Network network, Ledger ledger, Users users) {
        this.world = world;
        this.server = server;
        this.network = network;
        this.ledger = ledger;
        this.users = users;
        this.remote = VolumeId.next(world.ids);
    }

    void act() {
        ModelTarget target = network.targets.get(world.chance(0.85) ? 0 : 1);
        Optional<VolumeView> standby = server.views.volumes().stream()
                .filter(volume -> volume.layout().standby().isPresent())
                .findFirst();
        int roll = world.random.nextInt(100);
        if ((target.down || target.full) && world.chance(0.5)) {
            mend(target);
        } else if (roll < 2 || (server.targets.state(target.name).setting() == null && world.chance(0.7))) {
            add(target);
        } else if (standby.isEmpty() && !target.listed.isEmpty() && world.chance(0.4)) {
            restore(target, world.pick(target.list()).orElseThrow());
        } else if (roll < 25) {
            backUpRemote(target);
        } else if (roll < 65) {
            // Mostly of the volume that a standby follows, so that it has something to do.
            standby.map(volume -> volume.layout()
                            .standby()
                            .orElseThrow()
                            .point()
                            .backup()
                            .volumeId())
                    .map(source -> server.views.volumes.get(source.value()))
                    .filter(source -> source.exists() && world.chance(0.7))
                    .or(() -> world.pick(server.views.volumes()))
                    .ifPresent(volume -> take(volume, target));
        } else if (roll < 74) {
            world.pick(target.list()).ifPresent(backup -> restore(target, backup));
        } else if (roll < 78) {
            standby.ifPresent(this::promote);
        } else if (roll < 86) {
            delete(target);
        } else if (roll < 89) {
            world.pick(target.list()).ifPresent(backup -> verify(target, backup));
        } else if (roll < 93) {
            world.pick(server.views.operations.values().stream()
                            .filter(operation -> !operation.hasEnded()
                                    && (operation.header().kind() == OperationKind.BACKUP
                                            || operation.header().targetType() == AggregateType.BACKUP_TARGET))
                            .toList())
                    .ifPresent(operation -> users.ask(() -> OperationRequests.cancel(
                            server.views, operation.header().id(), IfMatch.NONE)));
        } else if (roll < 95) {
            server.advanceViews(Integer.MAX_VALUE);
            ledger.backups.forcing = world.chance(0.5);
            users.ask(() -> BackupRequests.removeTarget(server.views, target.name, ledger.backups.forcing));
        } else {
            trouble(target);
        }
    }

    /** Once the faults have stopped. */
    void mendTargets() {
        for (ModelTarget target : network.targets) {
            mend(target);
            add(target);
        }
    }

    private void add(ModelTarget target) {
        users.ask(() -> Intent.send(new TargetCommand.SetTarget(
                target.name, new TargetAddress(new TargetUrl("/" + target.name), null, null), target.name.value())));
    }

    private void take(VolumeView chosen, ModelTarget target) {
        boolean current = world.chance(0.7);
        if (current) {
            server.advanceViews(Integer.MAX_VALUE);
        }
        VolumeView volume = server.views.volumes.get(chosen.id().value());
        BackupName name = new BackupName("b" + world.random.nextInt(12));
        SnapshotName snapshot = world.pick(volume.layout().snapshots())
                .filter(unused -> world.chance(0.4))
                .map(Snapshot::name)
                .orElse(null);
        List<Backup> listed = target.list(volume.id());
        Reply reply = users.askTwice(
                volume.id(),
                () -> BackupRequests.take(
                        users.on(volume),
                        BackupRequests.target(server.views, target.name),
                        name,
                        snapshot,
                        false,
                        listed));
        if (current
                && reply instanceof Reply.Accepted accepted
                && server.volumes
                        .state(volume.id())
                        .operations()
                        .find(accepted.operationId())
                        .isEmpty()) {
            Violation.unless(
                    listed.stream()
                            .anyMatch(backup -> backup.name().equals(name) && ledger.backups.counts(backup.id())),
                    "P12",
                    () -> "a request for " + name + " was answered as done, and no such backup has succeeded");
        }
    }

    private void backUpRemote(ModelTarget target) {
        int block = world.random.nextInt(ModelReplica.BLOCKS);
        remoteContent[block] = ledger.issue(remote, block);
        remoteSize = remoteSize.plus(Size.mebibytes(world.chance(0.1) ? 16 : 0));
        BackupId id = BackupId.next(world.ids);
        Backup backup = new Backup(
                id,
                new BackupName(id.value()),
                ClusterId.next(world.ids),
                remote,
                new VolumeName("remote"),
                remoteSize,
                1,
                Map.of(),
                null,
                Size.ZERO,
                world.now());
        world.note("another cluster lists", id, Arrays.toString(remoteContent));
        ledger.backups.listedByAnother(backup.ref(), remoteContent.clone());
        target.listed.put(id, new ModelTarget.Stored(backup, remoteContent.clone()));
    }

    private void restore(ModelTarget target, Backup backup) {
        Optional<VolumeView> earlier = server.views.lastVolume(RESTORED).filter(VolumeView::exists);
        if (earlier.isEmpty()) {
            users.create(
                    RESTORED,
                    new VolumeRequest(
                            null,
                            1 + world.random.nextInt(3),
                            null,
                            null,
                            SourceRequest.of(target.name, backup.id(), world.chance(0.8))));
        } else if (world.chance(earlier.get().layout().standby().isPresent() ? 0.03 : 0.3)) {
            users.delete(earlier.get());
        }
    }

    private void promote(VolumeView volume) {
        Standby standby = volume.layout().standby().orElseThrow();
        ModelTarget target = network.target(standby.point().target());
        boolean force = target.down || world.chance(0.4);
        users.askTwice(
                volume.id(),
                () -> BackupRequests.promote(
                        users.on(volume),
                        force
                                ? null
                                : BackupRequests.newestFor(
                                        standby, BackupRequests.target(server.views, target.name), target.list())));
    }

    /** A backup that still runs in the views may have ended. One that the target lists is in the views, as a read waits for them. */
    private void delete(ModelTarget target) {
        Optional<BackupId> running = world.pick(server.views.volumes().stream()
                        .flatMap(volume -> volume.backups().running().stream())
                        .filter(each -> each.request().target().equals(target.name))
                        .toList())
                .map(each -> each.request().backupId())
                .filter(unused -> world.chance(0.4));
        if (running.isEmpty()) {
            server.advanceViews(Integer.MAX_VALUE);
        }
        running.or(() -> world.pick(target.listed.keySet())).ifPresent(backup -> {
            Supplier<Intent> request =
                    () -> BackupRequests.delete(server.views, target.name, backup, view -> target.list());
            Reply reply = users.ask(request);
            if (reply instanceof Reply.Accepted) {
                ledger.backups.askedToDelete(backup);
            }
            users.requireSameAnswer(reply, request);
        });
    }

    private void verify(ModelTarget target, Backup backup) {
        Supplier<Intent> request =
                () -> Intent.send(new TargetCommand.VerifyBackup(target.name, backup.ref(), backup.name()));
        users.requireSameAnswer(users.ask(request), request);
    }

    private void trouble(ModelTarget target) {
        switch (world.random.nextInt(3)) {
            case 0 -> {
                fault("target is down", target.name);
                target.down = true;
            }
            case 1 -> {
                fault("target is full", target.name);
                target.full = true;
            }
            default ->
                world.pick(target.listed.keySet()).ifPresent(backup -> {
                    fault("another cluster deletes a backup", backup);
                    ledger.backups.askedToDelete(backup);
                    target.deleteBehindTheBack(backup);
                });
        }
    }

    private void fault(String what, Object where) {
        world.count("fault: " + what);
        world.note("FAULT", what, where);
    }

    private void mend(ModelTarget target) {
        world.note(target.name, "is back");
        target.down = false;
        target.full = false;
    }
}
