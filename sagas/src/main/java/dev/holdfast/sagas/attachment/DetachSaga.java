package dev.holdfast.sagas.attachment;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;
import static dev.holdfast.sagas.flow.Timeouts.CLEAN_UP;
import static dev.holdfast.sagas.flow.Timeouts.PROCESSES;

import dev.holdfast.commands.event.VolumeEvent.DetachRequested;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.VolumeRun;

/**
 * Detaches a volume. It first lets a reconfigure finish, so that I/O can drain. It is never undone: each step goes on without a
 * silent node, at the price of an unclean stop.
 */
public final class DetachSaga {
    // spotless:off
    public static final Flow<VolumeRun> FLOW = flow(
        on(DetachRequested.class),
        step(AWAIT_ENGINE,     within(PROCESSES)),
        step(STOP_ATTACHMENT,  within(PROCESSES)),
        step(WITHDRAW_EXPORTS, within(CLEAN_UP)));
    // spotless:on

    private DetachSaga() {}
}
