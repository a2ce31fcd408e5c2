package dev.holdfast.sagas.flow;

import dev.holdfast.commands.Command;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.VolumeCommand;
import dev.holdfast.commands.VolumeCommand.Abandon;
import dev.holdfast.commands.VolumeCommand.GiveUp;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.VolumeId;
import java.time.Duration;
import java.util.List;

/** What a saga does about an event. */
public sealed interface Reaction {
    record Nothing() implements Reaction {}

    static Reaction none() {
        return new Nothing();
    }

    record Proceed(List<? extends Command> reservations, VolumeCommand next) implements Reaction {}

    /** A deadline that fires after its step is over, or fires twice, does nothing. */
    record Deadline(Duration after, GiveUp giveUp) implements Reaction {}

    /** The two things that a reaction can do to the world. */
    interface Effects {
        Reply send(Command command);

        void schedule(Duration after, GiveUp giveUp);
    }

    default void carryOut(VolumeId volumeId, OperationId operationId, Effects effects) {
        if (this instanceof Deadline deadline) {
            effects.schedule(deadline.after(), deadline.giveUp());
        } else if (this instanceof Proceed proceed) {
            for (Command reservation : proceed.reservations()) {
                if (effects.send(reservation) instanceof Reply.Refused refused) {
                    effects.send(new Abandon(
                            volumeId, operationId, refused.refusal(), reservation instanceof VolumeCommand));
                    return;
                }
            }
            effects.send(proceed.next());
        }
    }
}
