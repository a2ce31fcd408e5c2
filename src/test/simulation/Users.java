package simulation;

import dev.holdfast.commands.ClusterCommand.ChangeSettings;
import dev.holdfast.commands.Command;
import dev.holdfast.commands.NameCommand.ClaimName;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.AttachVolume;
import dev.holdfast.commands.VolumeCommand.CancelOperation;
import dev.holdfast.commands.VolumeCommand.CreateVolume;
import dev.holdfast.commands.VolumeCommand.DeleteVolume;
import dev.holdfast.commands.VolumeCommand.DetachVolume;
import dev.holdfast.commands.VolumeCommand.RemoveReplica;
import dev.holdfast.commands.VolumeCommand.RepeatCreate;
import dev.holdfast.commands.VolumeCommand.SalvageVolume;
import dev.holdfast.commands.VolumeCommand.UpdateVolume;
import dev.holdfast.commands.cluster.SettingsPatch;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.volume.ReplicaView;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.planning.Placer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Callers, who decide from views that may be out of date, and sometimes ask twice. */
final class Users {
    private static final List<VolumeName> NAMES =
            Stream.of("a", "b", "c").map(VolumeName::new).toList();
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
        VolumeName name = world.pick(NAMES).orElseThrow();
        server.views.liveVolumes().stream()
                .filter(volume -> volume.name().equals(name))
                .findFirst()
                .ifPresentOrElse(world.chance(layoutRate) ? this::changeLayout : this::change, () -> create(name));
    }

    /** A schedule writes events for as long as it lasts. */
    void endSchedules() {
        server.advanceViews(Integer.MAX_VALUE);
        server.views
                .liveVolumes()
                .forEach(volume -> ask(new VolumeCommand.RemoveSchedule(volume.id(), SCHEDULE, Precondition.NONE)));
    }

    /** What an operator does about a node that will not return: move its volumes, or else detach them. */
    void evacuate() {
        NodeRef haven =
                network.nodes.stream().filter(node -> !node.lost).findFirst().orElse(network.nodes.get(0)).ref;
        for (VolumeView volume : server.views.liveVolumes()) {
            VolumeView.AttachmentView stuck = volume.attachment();
            if (stuck != null
                    && network.isLost(stuck.node())
                    && evacuated.add(stuck.id())
                    && ask(new AttachVolume(volume.id(), haven, stuck.id(), Precondition.NONE))
                            instanceof Reply.Refused) {
                ask(new DetachVolume(volume.id(), stuck.id(), Precondition.NONE));
            }
        }
    }

    private void create(VolumeName name) {
        VolumeSpec spec = new VolumeSpec(
                Size.mebibytes(512L << world.random.nextInt(2)), 1 + world.random.nextInt(3), Map.of(), List.of());
        VolumeSource from = world.chance(layoutRate) ? source() : null;
        VolumeId id = VolumeId.next(world.ids);
        try {
            server.views.cluster.state().installation().requireActive();
            List<Placement> replicas = new Placer(server.views.clusterView(world.now()), world.ids).placeVolume(spec);
            if (server.send(new ClaimName(name, id), ADMIN) instanceof Reply.Noted) {
                requireSameAnswer(
                        ask(new CreateVolume(id, name, spec, replicas, from)),
                        new RepeatCreate(id, spec, from, Precondition.NONE));
            }
        } catch (RefusedException e) {
            world.note("user: no room for", name);
        }
    }

    private VolumeSource source() {
        return world.pick(server.views.liveVolumes())
                .filter(unused -> world.chance(0.8))
                .map(original -> {
                    Optional<Snapshot> snapshot =
                            world.pick(original.layout().snapshots()).filter(unused -> world.chance(0.7));
                    return new VolumeSource(new VolumeSource.Original(
                            original.id(),
                            original.name(),
                            snapshot.map(Snapshot::id).orElse(null),
                            snapshot.map(Snapshot::name).orElse(null)));
                })
                .orElse(VolumeSource.IMAGE);
    }

    private void changeLayout(VolumeView volume) {
        VolumeId id = volume.id();
        Optional<SnapshotId> snapshot = world.pick(volume.layout().snapshots()).map(Snapshot::id);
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
            askTwice(new VolumeCommand.TakeSnapshot(
                    id, new SnapshotName("s" + world.random.nextInt(6)), null, Precondition.NONE));
        } else if (roll < 50) {
            snapshot.ifPresent(doomed -> askTwice(new VolumeCommand.DeleteSnapshot(id, doomed, Precondition.NONE)));
        } else if (roll < 68) {
            snapshot.ifPresent(wanted -> askTwice(new VolumeCommand.RevertVolume(id, wanted, Precondition.NONE)));
        } else if (roll < 80) {
            askTwice(new VolumeCommand.ExpandVolume(
                    id, volume.spec().size().plus(Size.mebibytes(world.random.nextInt(4) * 16L)), Precondition.NONE));
        } else if (roll < 84) {
            ask(new VolumeCommand.ReadSnapshot(id, snapshot.orElse(null), null, Precondition.NONE));
        } else if (roll < 87) {
            ask(new VolumeCommand.SetSchedule(
                    id,
                    new Schedule(SCHEDULE, 10 + world.random.nextInt(60), 1 + world.random.nextInt(2)),
                    Precondition.NONE));
        } else if (roll < 92) {
            askTwice(new DeleteVolume(id, Precondition.NONE));
        } else {
            world.pick(running)
                    .ifPresent(operation ->
                            askTwice(new CancelOperation(id, operation.header().id(), Precondition.NONE)));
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
        ask(new VolumeCommand.ReportTransfer(id, operation.header().id(), done, Precondition.NONE));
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
            askTwice(new AttachVolume(id, node, world.chance(0.3) ? attachment : null, Precondition.NONE));
        } else if (roll < 48) {
            askTwice(new DetachVolume(id, attachment, Precondition.NONE));
        } else if (roll < 74) {
            askTwice(new RemoveReplica(id, replica, Precondition.NONE));
        } else if (roll < 78) {
            askTwice(new DeleteVolume(id, Precondition.NONE));
        } else if (roll < 86) {
            ask(new UpdateVolume(id, null, 1 + world.random.nextInt(3), null, null, Precondition.NONE));
        } else if (roll < 92) {
            world.pick(volume.repairs().busyWith())
                    .ifPresent(operation -> askTwice(new CancelOperation(id, operation, Precondition.NONE)));
        } else if (roll < 96) {
            if (volume.health() == Health.FAULTED) {
                ask(new SalvageVolume(id, replica, true, Precondition.NONE));
            }
        } else {
            ask(new ChangeSettings(
                    new SettingsPatch(world.random.nextInt(3), null, null, null, null), Precondition.NONE));
        }
    }

    private Reply ask(Command command) {
        world.note("user:", command);
        Reply reply = server.send(command, ADMIN);
        if (reply instanceof Reply.Refused refused) {
            world.note("    refused:", refused.refusal().detail());
        }
        return reply;
    }

    private void askTwice(VolumeCommand command) {
        Reply first = ask(command);
        // A request with nothing to do gets an operation of its own each time, which has ended at once.
        boolean wasIdle = first instanceof Reply.Accepted accepted
                && !server.volumes.state(command.volumeId()).operations().byId().containsKey(accepted.operationId());
        if (!wasIdle) {
            requireSameAnswer(first, command);
        }
    }

    private void requireSameAnswer(Reply first, VolumeCommand repeat) {
        int events = server.log.size();
        Reply second = server.send(repeat, ADMIN);
        Violation.unless(
                second.equals(first) && server.log.size() == events,
                "P5",
                () -> "repeating " + repeat + " gave " + second + " after " + first);
    }
}
