package dev.holdfast.server.recovery;

import dev.holdfast.api.recovery.RecoveryPlan.Action;
import dev.holdfast.api.recovery.RecoveryPlan.PlannedVolume;
import dev.holdfast.commands.event.RecoveryEvent.VolumeAdopted;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.recovery.VolumeOutline;
import dev.holdfast.commands.recovery.VolumeOutline.Copy;
import dev.holdfast.commands.value.VolumeName;

/** What becomes of one volume. The adoption is there even for one that is kept, in case it has to give up its name. */
public record Fate(Action action, VolumeAdopted adoption) {
    public VolumeOutline outline() {
        return adoption.volume();
    }

    /** A newer volume has its name, so it goes by its ID. */
    Fate displaced() {
        String detail = adoption.detail() + " It was called " + outline().name() + ", which a newer volume is.";
        return new Fate(
                action == Action.KEEP ? Action.ADOPT : action,
                new VolumeAdopted(
                        outline().named(new VolumeName(outline().id().value())),
                        adoption.note(),
                        adoption.unheard(),
                        detail));
    }

    /** Whether it goes on from replicas that a node which has not reported may have overtaken. */
    boolean risksLoss() {
        return !adoption.unheard().isEmpty();
    }

    PlannedVolume planned() {
        return new PlannedVolume(
                outline().name(),
                outline().id(),
                action,
                outline().replicas().stream()
                        .filter(Copy::inSync)
                        .map(copy -> copy.node().name())
                        .toList(),
                adoption.unheard().stream().map(NodeRef::name).toList(),
                adoption.detail());
    }
}
