package dev.holdfast.sagas.transfer;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;
import static dev.holdfast.sagas.flow.Timeouts.CLEAN_UP;

import dev.holdfast.commands.Command;
import dev.holdfast.commands.VolumeCommand.LoseSource;
import dev.holdfast.commands.VolumeCommand.SupplySource;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.TransferEvent.ReadRequested;
import dev.holdfast.commands.event.TransferEvent.TransferBrokenOff;
import dev.holdfast.commands.event.TransferEvent.TransferServed;
import dev.holdfast.commands.operation.Undo;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.VolumeRun;
import java.util.Optional;

/** The original's part of a clone: it serves a snapshot until the new volume has its copy. The new volume has a create of its own. */
public final class CloneSaga {
    // spotless:off
    public static final Flow<VolumeRun> FLOW = flow(
        on(ReadRequested.class,                undoneBy(Undo.DISCARD_TEMPORARY_SNAPSHOT)),
        step(AWAIT_VOLUME),
        step(CHECK_SNAPSHOT, within(CLEAN_UP)),
        step(SERVE_SNAPSHOT, within(CLEAN_UP), undoneBy(Undo.STOP_SERVING)),
        step(AWAIT_CLONE,                      undoneBy(Undo.ABORT_CLONE)));
    // spotless:on

    private CloneSaga() {}

    /** What the new volume has to hear of an event of its original. */
    public static Optional<Command> wordToClone(Event event) {
        if (event instanceof TransferServed served && served.cloneId() != null) {
            return Optional.of(
                    new SupplySource(served.cloneId(), served.endpoint(), served.sizeBytes(), served.digest()));
        }
        return event instanceof TransferBrokenOff broken
                ? Optional.of(new LoseSource(broken.cloneId(), broken.reason()))
                : Optional.empty();
    }
}
