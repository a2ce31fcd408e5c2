package dev.holdfast.sagas.backup;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;
import static dev.holdfast.sagas.flow.Timeouts.CLEAN_UP;

import dev.holdfast.commands.Command;
import dev.holdfast.commands.TargetCommand;
import dev.holdfast.commands.VolumeCommand.ForgetBackup;
import dev.holdfast.commands.event.BackupEvent.BackupPlanned;
import dev.holdfast.commands.event.BackupEvent.BackupRequested;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.TargetEvent.BackupDeleteRequested;
import dev.holdfast.commands.operation.Undo;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.Release;
import dev.holdfast.sagas.flow.VolumeRun;
import java.util.Optional;

/** Backs a snapshot up. The backup is planned again if its base is gone from the target, or no checked replica is left to send it. */
public final class BackupSaga {
    // spotless:off
    public static final Flow<VolumeRun> FLOW = flow(
        on(BackupRequested.class,              undoneBy(Undo.DISCARD_TEMPORARY_SNAPSHOT), undoneBy(Undo.ABANDON_BACKUP)),
        step(AWAIT_VOLUME),
        step(AWAIT_EARLIER_BACKUPS),
        on(BackupPlanned.class),
        step(CHECK_SNAPSHOT, within(CLEAN_UP)),
        step(UPLOAD_BACKUP,                    undoneBy(Release.PARTIAL_BACKUP)));
    // spotless:on

    private BackupSaga() {}

    /** What a volume has to hear of an event of a target. A backup that was discarded as unfinished may have just been completed. */
    public static Optional<Command> wordToVolume(Event event, String aggregateId) {
        return event instanceof BackupDeleteRequested delete
                ? Optional.of(new ForgetBackup(
                        delete.backup().volumeId(),
                        TargetCommand.targetOf(aggregateId),
                        delete.backup().id()))
                : Optional.empty();
    }
}
