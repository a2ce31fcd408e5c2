package dev.holdfast.projections.audit;

import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.event.OperationEvent;
import dev.holdfast.commands.event.OperationEvent.OperationAbandoned;
import dev.holdfast.commands.event.OperationEvent.OperationEnded;
import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.event.VolumeEvent.VolumeDetached;
import dev.holdfast.commands.operation.Reason;
import org.jspecify.annotations.Nullable;

/** The events of one operation that are worth telling. */
final class Account {
    final Logged started;
    final OperationStarted start;

    /** What a repair makes up for. The planner acts on views, so no event names this as the cause. */
    final @Nullable Logged need;

    /** The event that says what it is to do. There is none if there was nothing to do. */
    @Nullable
    Logged request;

    @Nullable
    Reason reason;

    @Nullable
    Logged ended;

    boolean unclean;

    Account(Logged started, @Nullable Logged need) {
        this.started = started;
        this.start = (OperationStarted) started.event();
        this.need = need;
    }

    void on(Logged logged) {
        Event event = logged.event();
        if (event instanceof OperationEnded end) {
            ended = logged;
            reason = end.reason();
        } else if (event instanceof OperationAbandoned abandoned) {
            reason = abandoned.reason();
        } else if (event instanceof VolumeDetached detached) {
            unclean = !detached.clean();
        } else if (request == null && !(event instanceof OperationEvent) && !Phrases.isPlumbing(event)) {
            request = logged;
        }
    }
}
