package dev.holdfast.aggregates.volume.state;

import static java.util.Objects.requireNonNull;

import dev.holdfast.aggregates.decision.Immutables;
import dev.holdfast.commands.backup.BackupBase;
import dev.holdfast.commands.event.BackupEvent.BackupCompleted;
import dev.holdfast.commands.event.BackupEvent.BackupForgotten;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.event.ScrubEvent.DamageMended;
import dev.holdfast.commands.event.VolumeEvent.VolumeSalvaged;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.TargetName;
import java.util.List;
import java.util.Optional;

/** The volume's latest backup on each target. Its snapshot stays, as the base of the next. */
public record LastBackups(List<Last> all) {
    static final LastBackups NONE = new LastBackups(List.of());

    /** @param exact false once a scrub or a salvage may have made the snapshot differ from the backup */
    public record Last(TargetName target, BackupName name, BackupBase base, OperationId takenBy, boolean exact) {}

    public Optional<Last> on(TargetName target) {
        return all.stream().filter(last -> last.target().equals(target)).findAny();
    }

    public boolean keeps(SnapshotId snapshot) {
        return all.stream().anyMatch(last -> last.base().snapshotId().equals(snapshot));
    }

    LastBackups on(Recorded recorded) {
        Event event = recorded.event();
        if (event instanceof BackupCompleted done) {
            BackupBase base = new BackupBase(done.backupId(), done.snapshotId());
            Last last = new Last(
                    done.target(),
                    done.name(),
                    base,
                    requireNonNull(recorded.origin().operationId()),
                    true);
            return new LastBackups(Immutables.plus(without(done.target()), last));
        } else if (event instanceof BackupForgotten forgotten) {
            return new LastBackups(without(forgotten.target()));
        }
        return event instanceof DamageMended || event instanceof VolumeSalvaged
                ? new LastBackups(all.stream()
                        .map(last -> new Last(last.target(), last.name(), last.base(), last.takenBy(), false))
                        .toList())
                : this;
    }

    private List<Last> without(TargetName target) {
        return all.stream().filter(last -> !last.target().equals(target)).toList();
    }
}
