package simulation;

import dev.holdfast.aggregates.volume.state.Permit;
import dev.holdfast.aggregates.volume.state.Replica;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.ClusterCommand.ChangeSettings;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.DetachVolume;
import dev.holdfast.commands.VolumeCommand.RemoveSchedule;
import dev.holdfast.commands.VolumeCommand.SalvageVolume;
import dev.holdfast.commands.VolumeCommand.UpdateVolume;
import dev.holdfast.commands.cluster.SettingsPatch;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.volume.ReplicaView;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.planning.Placer;
import dev.holdfast.sagas.planning.RepairPlanner;
import dev.holdfast.sagas.request.IfMatch;
import dev.holdfast.sagas.request.Intent;
import dev.holdfast.sagas.request.OperationRequests;
import dev.holdfast.sagas.request.VolumeCreation;
import dev.holdfast.sagas.request.VolumeRequests;
import dev.holdfast.sagas.view.ClusterViews;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Callers, who decide from views that may be out of date, and sometimes ask twice. */
final class Users {
    private static final List<VolumeName> NAMES =
            List.of(new VolumeName("a"), new VolumeName("b"), new VolumeName("c"));
    private static final ScheduleName SCHEDULE = new ScheduleName("often");
    private static final Origin ADMIN = Origin.of(new Actor("admin"));

    private final World world;
    private final ModelServer server;
    private final Network network;
    private final Set<AttachmentId> evacuated = new HashSet<>();

    private final Ledger ledger;

    /** The share of changes that are about sizes, snapshots and transfers. */
    private final double layoutRate;

    Users(World world, ModelServer server, Network network, Ledger ledger) {
        this.ledger = ledger;
        this.layoutRate = world.chance(0.3) ? 0 : world.random.nextDouble() * 0.8;
        this.world = world;
        this.server = server;
        this.network = network;
    }

    void act() {
        VolumeName name = server.views
                .lastVolume(BackupUsers.RESTORED)
                .filter(restored -> restored.exists() && world.chance(0.3))
                .map(VolumeView::name)
                .or(() -> world.pick(NAMES))
                .orElseThrow();
        server.views.volumes().stream()
                .filter(volume -> volume.name().equals(name))
                .findFirst()
                .ifPresentOrElse(world.chance(layoutRate) ? this::changeLayout : this::change, () -> create(name));
    }

    boolean changeLayouts() {
        return layoutRate > 0;
    }

    /** What an operator does about a volume that has too few state records left to tell which replica has every write. */
    void salvageUnconfirmed() {
        for (Volume volume : List.copyOf(server.volumes.states())) {
            Permit permit = volume.permit();
            if (permit.isOpen() && volume.replicas().faulted()) {
                List<Replica> present = volume.replicas().inSync().stream()
                        .filter(replica -> !network.isLost(replica.node())
                                && network.node(replica.node().id()).replicas.containsKey(replica.id()))
                        .toList();
                long witnesses = present.stream()
                        .filter(replica -> permit.witnesses().contains(replica.id()) || mayWitness(replica, permit))
                        .count();
                if (!present.isEmpty() && witnesses < permit.needed()) {
                    ask(() -> Intent.send(
                            new SalvageVolume(volume.id(), present.get(0).id(), true, Precondition.NONE)));
                }
            }
        }
    }

    private boolean mayWitness(Replica replica, Permit permit) {
        ModelNode node = network.node(replica.node().id());
        return node.keepsRecords()
                && node.replicas
                        .get(replica.id())
                        .stateRecord()
                        .filter(record ->
                                !permit.epoch().isBefore(record.version().epoch()))
                        .isPresent();
    }

    /** Rot is rare, and so is a scrub that comes after it. */
    void scrubAll() {
        server.views.volumes().forEach(volume -> ask(() -> on(volume).scrub(null)));
    }

    /** What an operator does about a dispute, who can tell good data from rot. */
    void settleDisputes() {
        for (VolumeView volume : server.views.volumes()) {
            if (!volume.scrubs().disputed().isEmpty()
                    && volume.scrubs().running() == null
                    && volume.health() != Health.FAULTED) {
                server.volumes.state(volume.id()).replicas().inSync().stream()
                        .min(Comparator.comparing(this::hasRot))
                        .ifPresent(sound -> ask(() -> on(volume).scrub(sound.id())));
            }
        }
    }

    private boolean hasRot(Replica replica) {
        ModelReplica file = network.node(replica.node().id()).replicas.get(replica.id());
        return file == null
                || Stream.concat(Stream.of(file.cached), file.frozen.values().stream())
                        .flatMapToLong(Arrays::stream)
                        .anyMatch(held -> held == Ledger.ROT);
    }

    /** A schedule writes events for as long as it lasts. */
    void endSchedules() {
        server.advanceViews(Integer.MAX_VALUE);
        server.views
                .volumes()
                .forEach(volume -> ask(
                        () -> on(volume).send((id, precondition) -> new RemoveSchedule(id, SCHEDULE, precondition))));
    }

    /** What an operator does about a node that will not return: move its volumes, or else detach them. */
    void evacuate() {
        NodeRef haven =
                network.nodes.stream().filter(node -> !node.lost).findFirst().orElse(network.nodes.get(0)).ref;
        for (VolumeView volume : server.views.volumes()) {
            VolumeView.AttachmentView stuck = volume.attachment();
            if (stuck != null
                    && network.isLost(stuck.node())
                    && evacuated.add(stuck.id())
                    && ask(() -> on(volume).attach(haven.name(), stuck.id())) instanceof Reply.Refused) {
                ask(() -> detach(volume, stuck.id()));
            }
        }
    }

    private void create(VolumeName name) {
        create(
                name,
                new VolumeRequest(
                        Size.mebibytes(512L << world.random.nextInt(2)),
                        1 + world.random.nextInt(3),
                        null,
                        null,
                        world.chance(layoutRate) ? source() : null));
    }

    void create(VolumeName name, VolumeRequest wanted) {
        VolumeCreation volume = new VolumeCreation(name, wanted);
        Supplier<Intent> request = () -> volume.create(
                server.views,
                IfMatch.NONE,
                false,
                world.ids,
                (spec, only) -> new Placer(
                                ClusterViews.forNewVolume(
                                        world.now(),
                                        server.views.cluster,
                                        server.views.nodes(),
                                        only,
                                        (node, disk) -> Optional.empty()),
                                world.ids)
                        .placeVolume(spec),
                (target, backup) -> network.target(target.name()).list());
        Reply first = ask(request);
        // The API reads the views again for a create that has lost its name. An import is never a repeat.
        if (first instanceof Reply.Accepted
                && !SourceRequest.IMAGE.equals(volume.request().from())) {
            server.advanceViews(Integer.MAX_VALUE);
            requireSameAnswer(first, request);
        }
    }

    private SourceRequest source() {
        return world.pick(server.views.volumes())
                .filter(unused -> world.chance(0.8))
                .map(original -> SourceRequest.of(
                        original.name(),
                        world.pick(original.layout().snapshots())
                                .filter(unused -> world.chance(0.7))
                                .map(Snapshot::name)
                                .orElse(null)))
                .orElse(SourceRequest.IMAGE);
    }

    private void changeLayout(VolumeView volume) {
        VolumeId id = volume.id();
        Optional<SnapshotName> snapshot =
                world.pick(volume.layout().snapshots()).map(Snapshot::name);
        List<OperationView> running = server.views.operations.values().stream()
                .filter(operation ->
                        !operation.hasEnded() && operation.header().targetId().equals(id.value()))
                .toList();
        Optional<OperationView> transfer = running.stream()
                .filter(operation -> operation.transfer() != null)
                .findFirst();
        int roll = world.random.nextInt(100);
        if (transfer.isPresent() && world.chance(0.8)) {
            transfer(id, transfer.get());
        } else if (roll < 35) {
            SnapshotName name = new SnapshotName("s" + world.random.nextInt(6));
            askTwice(id, () -> on(volume).takeSnapshot(name, false));
        } else if (roll < 50) {
            snapshot.ifPresent(doomed -> askTwice(id, () -> on(volume).deleteSnapshot(doomed)));
        } else if (roll < 68) {
            snapshot.ifPresent(wanted -> askTwice(id, () -> on(volume).revert(wanted)));
        } else if (roll < 80) {
            Size size = volume.spec().size().plus(Size.mebibytes(world.random.nextInt(4) * 16L));
            askTwice(id, () -> on(volume).expand(size));
        } else if (roll < 84) {
            ask(() -> on(volume).export(snapshot.orElse(null)));
        } else if (roll < 87) {
            ask(() -> on(volume)
                    .schedule(new Schedule(SCHEDULE, 10 + world.random.nextInt(60), 1 + world.random.nextInt(2))));
        } else if (roll < 92) {
            delete(volume);
        } else {
            world.pick(running)
                    .ifPresent(operation -> cancel(id, operation.header().id()));
        }
    }

    /** An importer says that it is done only once its image is written and flushed. */
    private void transfer(VolumeId id, OperationView operation) {
        Optional<ModelReplica> served =
                network.share(network.nodes.get(0), operation.transfer().endpoint());
        boolean done = served.isPresent() && world.chance(0.7);
        if (done && operation.header().kind() == OperationKind.CREATE) {
            Arrays.fill(served.get().cached, ledger.issue(id, 0));
            served.get().flush();
            ledger.holdsExactly(id, served.get().cached);
        }
        ask(() -> OperationRequests.reportTransfer(
                server.views, operation.header().id(), done, IfMatch.NONE));
    }

    private void change(VolumeView volume) {
        VolumeId id = volume.id();
        NodeRef node = world.pick(network.nodes).orElseThrow().ref;
        AttachmentId attachment =
                volume.attachment() == null ? null : volume.attachment().id();
        ReplicaId replica =
                world.pick(volume.replicas()).map(ReplicaView::id).orElseGet(() -> ReplicaId.next(world.ids));
        int roll = world.random.nextInt(100);
        if (roll < 30) {
            AttachmentId replaces = world.chance(0.3) ? attachment : null;
            askTwice(id, () -> on(volume).attach(node.name(), replaces));
        } else if (roll < 48) {
            askTwice(id, () -> detach(volume, attachment));
        } else if (roll < 58) {
            askTwice(id, () -> on(volume).scrub(null));
        } else if (roll < 60) {
            ask(() -> Intent.send(new VolumeCommand.StartScrub(id, 0)));
        } else if (roll < 74) {
            askTwice(id, () -> on(volume).removeReplica(replica));
        } else if (roll < 78) {
            delete(volume);
        } else if (roll < 86) {
            ask(() -> on(volume)
                    .send((unused, precondition) -> new UpdateVolume(
                            id, new VolumeRequest(null, 1 + world.random.nextInt(3), null), precondition)));
        } else if (roll < 92) {
            world.pick(Stream.concat(
                                    volume.repairs().busyWith().stream(),
                                    Stream.ofNullable(volume.scrubs().running()))
                            .toList())
                    .ifPresent(operation -> cancel(id, operation));
        } else if (roll < 96) {
            if (volume.health() == Health.FAULTED) {
                ask(() ->
                        on(volume).send((unused, precondition) -> new SalvageVolume(id, replica, true, precondition)));
            }
        } else {
            ask(() -> Intent.send(new ChangeSettings(
                    new SettingsPatch(world.random.nextInt(3), null, null, null, null, null, null, null, null),
                    Precondition.NONE)));
        }
    }

    VolumeRequests on(VolumeView volume) {
        return new VolumeRequests(server.views, volume, IfMatch.NONE);
    }

    private Intent detach(VolumeView volume, AttachmentId attachment) {
        return on(volume).send((id, precondition) -> new DetachVolume(id, attachment, precondition));
    }

    void delete(VolumeView volume) {
        askTwice(volume.id(), () -> VolumeRequests.delete(server.views, volume.name(), IfMatch.NONE));
    }

    private void cancel(VolumeId volume, OperationId operation) {
        askTwice(volume, () -> OperationRequests.cancel(server.views, operation, IfMatch.NONE));
    }

    Reply ask(Supplier<Intent> request) {
        return server.request(ADMIN, request);
    }

    Reply askTwice(VolumeId volume, Supplier<Intent> request) {
        Reply first = ask(request);
        // A request with nothing to do gets an operation of its own each time, which has ended at once.
        boolean wasIdle = first instanceof Reply.Accepted accepted
                && !server.volumes.state(volume).operations().byId().containsKey(accepted.operationId());
        if (!wasIdle) {
            requireSameAnswer(first, request);
        }
        return first;
    }

    void requireSameAnswer(Reply first, Supplier<Intent> request) {
        int events = server.log.size();
        Reply second = ask(request);
        Violation.unless(
                second.equals(first) && server.log.size() == events,
                "P5",
                () -> "repeating a request gave " + second + " after " + first);
    }

    /** Snapshots may have taken the room that a rebuild or a standby needs, and only an operator can make more. */
    void makeRoom() {
        if (RepairPlanner.plan(server.views.clusterView(world.now()), world.ids).waiting().values().stream()
                        .anyMatch(why -> why.contains(" free, of "))
                || server.views.volumes().stream()
                        .anyMatch(volume -> volume.layout().standby().isPresent()
                                && volume.backups().followSetback() != null
                                && volume.backups().followSetback().count() > 2
                                && server.views.cluster.settings().overProvisionPercent() < 1000)) {
            world.count("rebuilds that needed more room");
            server.send(new ChangeSettings(
                    new SettingsPatch(null, null, null, 1000, null, null, null, null, null), Precondition.NONE));
        }
    }
}
