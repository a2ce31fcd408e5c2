package dev.holdfast.sagas.request;

import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.AttachVolume;
import dev.holdfast.commands.VolumeCommand.DeleteSnapshot;
import dev.holdfast.commands.VolumeCommand.DeleteVolume;
import dev.holdfast.commands.VolumeCommand.ExpandVolume;
import dev.holdfast.commands.VolumeCommand.ReadSnapshot;
import dev.holdfast.commands.VolumeCommand.RemoveReplica;
import dev.holdfast.commands.VolumeCommand.RevertVolume;
import dev.holdfast.commands.VolumeCommand.SetSchedule;
import dev.holdfast.commands.VolumeCommand.TakeSnapshot;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.snapshot.SnapshotState;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.projections.ViewQueries;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.volume.ReplicaView;
import dev.holdfast.projections.volume.VolumeView;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The requests about a volume that exists. */
public record VolumeRequests(ViewQueries views, VolumeView volume, IfMatch ifMatch) {
    /** It also answers for a volume that is gone. */
    public static Intent delete(ViewQueries views, VolumeName name, IfMatch ifMatch) {
        VolumeView volume = views.lastVolume(name).orElseThrow(() -> Lookups.notFound(name));
        Precondition precondition = ifMatch.on(volume.id());
        return Optional.ofNullable(volume.deletedBy())
                .flatMap(views::operation)
                .filter(operation -> operation.header().kind() == OperationKind.DELETE)
                .<Intent>map(operation -> new Intent.Repeat(operation.header().id()))
                .orElseGet(() -> Intent.send(new DeleteVolume(volume.id(), precondition)));
    }

    /** For a request that only the aggregate has rules for. */
    public Intent send(BiFunction<VolumeId, Precondition, VolumeCommand> command) {
        return Intent.send(command.apply(volume.id(), ifMatch.on(volume.id())));
    }

    public Intent expand(Size size) {
        Precondition precondition = ifMatch.on(volume.id());
        Size rounded = volume.spec().withSize(size).size();
        // A repeat has to join the first request, whose own reservation may have taken the last room.
        boolean repeat = rounded.equals(volume.requestedSize())
                && !volume.repairs().busyWith().isEmpty();
        if (rounded.exceeds(volume.spec().size()) && !repeat) {
            VolumeCommand expand =
                    VolumeChecks.withoutAbsent(views, volume, new ExpandVolume(volume.id(), size, precondition));
            VolumeChecks.requireRoom(views, volume, rounded);
            return Intent.send(expand);
        }
        return Intent.send(new ExpandVolume(volume.id(), size, precondition));
    }

    public Intent attach(NodeName name, @Nullable AttachmentId replaces) {
        Precondition precondition = ifMatch.on(volume.id());
        NodeView node = Lookups.node(views, name);
        VolumeView.AttachmentView attachment = volume.attachment();
        if (!node.reachable() && (attachment == null || attachment.id().equals(replaces))) {
            throw RefusalCode.NODE_UNREACHABLE.exception(
                    name + " is unreachable.", "Start its agent, or attach on another node.");
        }
        if (attachment == null || !attachment.node().equals(node.node())) {
            views.cluster().orElseThrow().state().installation().requireActive();
            NodeRequests.refuseIfRemoving(views, node.node());
            NodeRequests.refuseIfDowntimeAllowed(views, node.node());
            if (node.standing().drain() != null) {
                throw RefusalCode.NODE_LEAVING.exception(
                        name + " is being drained.", "Attach on another node, or uncordon it.");
            }
        }
        boolean oldNodeAnswers = attachment != null
                && views.node(attachment.node().id())
                        .filter(NodeView::reachable)
                        .isPresent();
        return Intent.send(new AttachVolume(volume.id(), node.node(), replaces, oldNodeAnswers, precondition));
    }

    public Intent removeReplica(ReplicaId id) {
        Precondition precondition = ifMatch.on(volume.id());
        ReplicaState state = volume.replicas().stream()
                .filter(each -> each.id().equals(id))
                .map(ReplicaView::state)
                .findFirst()
                .orElse(null);
        Optional<OperationView> earlier = views.lastRemovalOf(id)
                .filter(removal ->
                        removal.header().targetId().equals(volume.id().value())
                                && removal.state() != OperationState.FAILED);
        if (state == null && earlier.isPresent()) {
            return new Intent.Repeat(earlier.get().header().id());
        }
        if (state == ReplicaState.IN_SYNC) {
            VolumeChecks.requireSurvivor(views, volume, id);
        }
        if (state == ReplicaState.IN_SYNC || state == ReplicaState.REBUILDING) {
            VolumeChecks.requireEngineNode(views, volume);
        }
        return Intent.send(new RemoveReplica(volume.id(), id, precondition));
    }

    /** With {@code onlyNew}, a name that is taken is refused even for the same request again. */
    public Intent takeSnapshot(SnapshotName name, boolean onlyNew) {
        Precondition precondition = new Precondition(ifMatch.on(volume.id()).revision(), onlyNew);
        TakeSnapshot take = new TakeSnapshot(volume.id(), name, null, precondition);
        boolean repeat = volume.layout()
                .find(name)
                .filter(found -> !found.is(SnapshotState.DELETING))
                .isPresent();
        return Intent.send(repeat ? take : VolumeChecks.withoutAbsent(views, volume, take));
    }

    public Intent deleteSnapshot(SnapshotName name) {
        Optional<OperationView> earlier =
                volume.layout().find(name).isPresent() ? Optional.empty() : views.lastDeletionOf(volume.id(), name);
        if (earlier.filter(deletion -> deletion.state() == OperationState.SUCCEEDED)
                .isPresent()) {
            return new Intent.Repeat(earlier.get().header().id());
        }
        SnapshotId snapshot = Lookups.snapshot(volume, name).id();
        Precondition precondition = ifMatch.on(volume.id(), snapshot);
        return Intent.send(
                VolumeChecks.withoutAbsent(views, volume, new DeleteSnapshot(volume.id(), snapshot, precondition)));
    }

    public Intent revert(SnapshotName name) {
        SnapshotId snapshot = Lookups.readySnapshot(volume, name).id();
        Precondition precondition = ifMatch.on(volume.id(), snapshot);
        VolumeChecks.requireAllReachable(views, volume);
        return Intent.send(new RevertVolume(volume.id(), snapshot, precondition));
    }

    public Intent scrub(@Nullable ReplicaId prefer) {
        Precondition precondition = ifMatch.on(volume.id());
        if (!volume.spec().local()) {
            VolumeChecks.requireAllReachable(views, volume);
        }
        return Intent.send(new VolumeCommand.ScrubVolume(volume.id(), prefer, precondition));
    }

    public Intent schedule(Schedule schedule) {
        return Intent.send(
                new SetSchedule(volume.id(), ScheduleChecks.checked(views, schedule), ifMatch.on(volume.id())));
    }

    /** Without a snapshot, it is of the volume as it is now. */
    public Intent export(@Nullable SnapshotName snapshot) {
        Precondition precondition = ifMatch.on(volume.id());
        return Intent.send(
                snapshot == null
                        ? VolumeChecks.withoutAbsent(
                                views, volume, new ReadSnapshot(volume.id(), null, null, precondition))
                        : new ReadSnapshot(
                                volume.id(),
                                Lookups.readySnapshot(volume, snapshot).id(),
                                null,
                                precondition));
    }
}
