package dev.holdfast.sagas.recovery;

import dev.holdfast.commands.event.RecoveryEvent.VolumeAdopted;
import dev.holdfast.commands.recovery.RecoveryAction;
import dev.holdfast.commands.recovery.VolumeOutline;
import dev.holdfast.commands.recovery.VolumeOutline.Copy;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.VolumeName;
import java.util.List;

/** What becomes of one volume. The adoption is there even for one that is kept, in case it has to give up its name. */
public record VolumeDecision(RecoveryAction action, VolumeAdopted adoption) {

    public List<NodeName> inSyncNodes() {
        return outline().replicas().stream()
                .filter(Copy::inSync)
                .map(copy -> copy.node().name())
                .toList();
    }

    public VolumeOutline outline() {
        return adoption.volume();
    }

    /** A newer volume has its name, so it goes by its ID. */
    VolumeDecision displaced() {
        String detail = adoption.detail() + " It was called " + outline().name() + ", which a newer volume is.";
        return new VolumeDecision(
                action == RecoveryAction.KEEP ? RecoveryAction.ADOPT : action,
                new VolumeAdopted(
                        outline().named(new VolumeName(outline().id().value())),
                        adoption.note(),
                        adoption.unheard(),
                        detail));
    }
}
