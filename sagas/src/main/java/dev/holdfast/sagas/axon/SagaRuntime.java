package dev.holdfast.sagas.axon;

import dev.holdfast.commands.event.Recorded;
import dev.holdfast.sagas.SagaState;

/** What {@link OperationSaga} needs from the server. Its effects join the transaction that advances the processor's token. */
public interface SagaRuntime {
    void react(SagaState run, Recorded recorded);

    /** The operation is over, and its deadlines can go. */
    void end(SagaState run);
}
