package dev.holdfast.system.simulation;

import dev.holdfast.commands.Command;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.cluster.ClusterCommand.ChangeSettings;
import dev.holdfast.commands.cluster.SettingsPatch;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.NodeRef;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.NameCommand.ClaimName;
import dev.holdfast.commands.volume.Placement;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.commands.volume.VolumeCommand;
import dev.holdfast.commands.volume.VolumeCommand.AttachVolume;
import dev.holdfast.commands.volume.VolumeCommand.CancelOperation;
import dev.holdfast.commands.volume.VolumeCommand.CreateVolume;
import dev.holdfast.commands.volume.VolumeCommand.DeleteVolume;
import dev.holdfast.commands.volume.VolumeCommand.DetachVolume;
import dev.holdfast.commands.volume.VolumeCommand.RemoveReplica;
import dev.holdfast.commands.volume.VolumeCommand.RepeatCreate;
import dev.holdfast.commands.volume.VolumeCommand.SalvageVolume;
import dev.holdfast.commands.volume.VolumeCommand.UpdateVolume;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.projections.volume.ReplicaView;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.sagas.planning.Placer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Callers, who decide from views that may be out of date, and sometimes ask twice. */
final class Users {
    private static final List<VolumeName> NAMES =
            Stream.of("a", "b", "c").map(VolumeName::new).toList();
    private static final Origin ADMIN = Origin.of(new Actor("admin"));

    private final World world;
    private final ModelServer server;
    private final Network network;
    private final Set<AttachmentId> evacuated = new HashSet<>();

    Users(World world, ModelServer server, Network network) {
        this.world = world;
        this.server = server;
        this.network = network;
    }

    void act() {
        VolumeName name = world.pick(NAMES).orElseThrow();
        server.views.liveVolumes().stream()
                .filter(volume -> volume.name().equals(name))
                .findFirst()
                .ifPresentOrElse(this::change, () -> create(name));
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
        VolumeId id = VolumeId.next(world.ids);
        try {
            server.views.cluster.state().installation().requireActive();
            List<Placement> replicas = new Placer(server.views.clusterView(world.now()), world.ids).placeVolume(spec);
            if (server.send(new ClaimName(name, id), ADMIN) instanceof Reply.Noted) {
                requireSameAnswer(
                        ask(new CreateVolume(id, name, spec, replicas)), new RepeatCreate(id, spec, Precondition.NONE));
            }
        } catch (RefusedException e) {
            world.note("user: no room for", name);
        }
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
