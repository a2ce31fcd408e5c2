package dev.holdfast.aggregates.name;

import dev.holdfast.aggregates.decision.Recorder;
import dev.holdfast.aggregates.decision.Rules;
import dev.holdfast.commands.NameCommand;
import dev.holdfast.commands.NameCommand.ClaimName;
import dev.holdfast.commands.NameCommand.ReleaseName;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.NameEvent.NameClaimed;
import dev.holdfast.commands.event.NameEvent.NameReleased;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.VolumeName;
import java.util.Optional;

/** One volume holds a name at a time. The state is that volume. */
public final class NameRules implements Rules<Optional<VolumeId>, NameCommand> {
    @Override
    public Optional<VolumeId> initial() {
        return Optional.empty();
    }

    @Override
    public Optional<VolumeId> evolve(Optional<VolumeId> holder, Recorded recorded) {
        return recorded.event() instanceof NameClaimed claimed ? Optional.of(claimed.volumeId()) : Optional.empty();
    }

    @Override
    public Reply handle(Optional<VolumeId> holder, NameCommand command, Recorder change) {
        VolumeName name = command.name();
        if (command instanceof ClaimName claim) {
            if (holder.isEmpty()) {
                change.add(name.value(), new NameClaimed(name, claim.volumeId()));
            } else if (!holder.get().equals(claim.volumeId())) {
                throw RefusalCode.NAME_TAKEN.exception(
                        "The name " + name + " is held by " + holder.get() + ".",
                        "Choose another name, or delete that volume first.");
            }
        } else if (command instanceof ReleaseName release && holder.equals(Optional.of(release.volumeId()))) {
            change.add(name.value(), new NameReleased(name, release.volumeId()));
        }
        return new Reply.Noted();
    }
}
