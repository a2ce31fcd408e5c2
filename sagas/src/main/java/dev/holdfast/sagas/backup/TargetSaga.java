package dev.holdfast.sagas.backup;

import static dev.holdfast.sagas.flow.Steps.*;

import dev.holdfast.commands.operation.Step;
import dev.holdfast.sagas.flow.Flow;

/** The flows of a backup target. A deletion is a clean-up that names a backup, and is never undone. */
public final class TargetSaga {
    public static final Flow<TargetRun> CLEAN_UP = flow(step(Step.CLEAN_UP_TARGET, until(TargetRun::answer)));

    public static final Flow<TargetRun> VERIFY = flow(step(Step.READ_BACKUP, until(TargetRun::answer)));

    private TargetSaga() {}
}
