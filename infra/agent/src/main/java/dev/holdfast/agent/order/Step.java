package dev.holdfast.agent.order;

import dev.holdfast.agent.support.Threads;
import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.commands.order.Outcome;
import java.io.IOException;
import java.util.function.BooleanSupplier;

/** How far an order got in its lane. */
public sealed interface Step {
    record Answer(Outcome outcome) implements Step {}

    /** The rest may take hours, so it runs outside the lane, where a later order can overtake it. */
    record Background(Work work) implements Step {}

    /** Like {@link Background}, but {@code rest} is back in the lane. {@code tidy} comes last, however it ends. */
    record Staged(Wait first, Rest rest, Threads.Chore tidy) implements Step {}

    interface Wait {
        void run(BooleanSupplier wanted) throws IOException, OrderFailedException;
    }

    interface Rest {
        Step run() throws IOException, OrderFailedException;
    }

    interface Work {
        /** May give up, with an {@link IOException}, once {@code wanted} turns false. */
        Outcome run(BooleanSupplier wanted) throws IOException, OrderFailedException;
    }

    interface Handler {
        Step begin(Delivery delivery) throws IOException, OrderFailedException;
    }
}
