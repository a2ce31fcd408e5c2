package dev.holdfast.projections.volume;

import dev.holdfast.aggregates.volume.state.LayoutFold;
import dev.holdfast.commands.event.RecoveryEvent;
import dev.holdfast.commands.recovery.VolumeOutline;
import dev.holdfast.commands.recovery.VolumeOutline.Client;
import dev.holdfast.commands.recovery.VolumeOutline.Trust;
import dev.holdfast.commands.snapshot.Layout;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeState;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A volume's view after a recovery has adopted it. Only its revision, its health, its scrubs and its backups go on from before. */
final class AdoptedView {
    private AdoptedView() {}

    static VolumeView of(@Nullable VolumeView before, RecoveryEvent.VolumeAdopted adopted, Instant time) {
        VolumeOutline outline = adopted.volume();
        Client client = outline.attachment();
        return new VolumeView(
                outline.id(),
                outline.name(),
                outline.createdAt(),
                before == null ? 1 : before.revision() + 1,
                outline.spec(),
                stateOf(outline),
                before == null ? healthOf(outline) : before.health(),
                before == null ? null : before.healthSince(),
                outline.epoch(),
                client == null ? null : new VolumeView.AttachmentView(client.id(), client.node(), client.uri()),
                outline.replicas().stream()
                        .map(copy -> new ReplicaView(
                                copy.placement(),
                                copy.inSync() ? ReplicaState.IN_SYNC : ReplicaState.FAILED,
                                copy.trust() == Trust.RESYNCING,
                                time))
                        .toList(),
                List.of(),
                RepairsView.NONE,
                null,
                LayoutFold.after(Layout.PLAIN, adopted, time),
                ChoresView.NONE,
                (before == null ? ScrubsView.NONE : before.scrubs())
                        .disputing(outline.disputesOrNone().ranges(), time),
                before == null ? BackupsView.NONE : before.backups());
    }

    /** For a fold that lacks the earlier events, as that of a volume's new name. No change of health need follow an adoption. */
    private static Health healthOf(VolumeOutline outline) {
        long inSync =
                outline.replicas().stream().filter(VolumeOutline.Copy::inSync).count();
        if (outline.stage() == VolumeOutline.Stage.DELETING) {
            return Health.UNKNOWN;
        } else if (outline.faulted()) {
            return Health.FAULTED;
        }
        boolean alike = outline.replicas().stream().noneMatch(copy -> copy.trust() == Trust.RESYNCING)
                && outline.disputesOrNone().ranges().isEmpty();
        return alike && inSync >= outline.spec().replicaCount() ? Health.HEALTHY : Health.DEGRADED;
    }

    private static VolumeState stateOf(VolumeOutline outline) {
        Client client = outline.attachment();
        if (outline.stage() == VolumeOutline.Stage.DELETING) {
            return VolumeState.DELETING;
        } else if (client == null) {
            return VolumeState.DETACHED;
        }
        return client.uri() == null ? VolumeState.ATTACHING : VolumeState.ATTACHED;
    }
}
