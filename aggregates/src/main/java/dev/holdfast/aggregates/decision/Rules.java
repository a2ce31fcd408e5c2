package dev.holdfast.aggregates.decision;

import dev.holdfast.commands.Command;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.refusal.RefusedException;
import java.util.List;

/** An aggregate as plain functions, which tests and the simulation call without a framework. */
public interface Rules<S, C extends Command> {
    /** The state before the first event. */
    S initial();

    /** The only way that state changes. */
    S evolve(S state, Recorded recorded);

    /** Records what follows from the command on {@code change}, or throws a {@link RefusedException}. */
    Reply handle(S state, C command, Recorder change);

    /** A refused command records nothing, wherever in the rules the refusal arose. */
    default Decision decide(S state, C command, Request request) {
        Recorder change = new Recorder(request);
        try {
            Reply reply = handle(state, command, change);
            return new Decision(change.recorded(), reply);
        } catch (RefusedException e) {
            return new Decision(List.of(), new Reply.Refused(e.refusal()));
        }
    }
}
