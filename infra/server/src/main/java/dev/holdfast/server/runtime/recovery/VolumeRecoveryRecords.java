package dev.holdfast.server.runtime.recovery;

import dev.holdfast.aggregates.volume.state.OutlineFold;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.recovery.RecordPosition;
import dev.holdfast.commands.recovery.VolumeRecoveryRecord;
import dev.holdfast.server.log.Checkpoints;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.EventTail;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.log.StateCache;
import jakarta.inject.Singleton;

/** Outlines volumes for their nodes. It folds the log itself, since a view may be older than the order that a record goes with. */
@Singleton
public final class VolumeRecoveryRecords {
    private final RecoveryState recoveryState;
    private final StateCache<OutlineFold> outlines;

    VolumeRecoveryRecords(EventLog log, Checkpoints checkpoints, RecoveryState recoveryState, EventTail tail) {
        this.recoveryState = recoveryState;
        this.outlines = new StateCache<>(
                "outline",
                OutlineFold.class,
                (before, logged) -> (before == null ? OutlineFold.BLANK : before).on(logged),
                log,
                checkpoints);
        tail.follow(logged -> {
            if (logged.aggregateType() == AggregateType.VOLUME) {
                outlines.follow(logged);
            }
        });
    }

    /** No older than the volume's event at that position. */
    public VolumeRecoveryRecord of(VolumeId volume, long position) {
        StateCache.Folded<OutlineFold> folded =
                outlines.reaching(volume.value(), position).orElseThrow();
        return new VolumeRecoveryRecord(
                new RecordPosition(recoveryState.generation(), folded.position(), folded.eventId()),
                folded.time(),
                folded.state().outline().orElseThrow());
    }
}
