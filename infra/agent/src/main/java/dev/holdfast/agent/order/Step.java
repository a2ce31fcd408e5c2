package dev.holdfast.agent.order;

import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.order.ReplicaReport;
import java.io.IOException;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/** How far an order got in its queue. */
public sealed interface Step {
    record Answer(Outcome outcome, @Nullable ReplicaReport replica) implements Step {
        public Answer(Outcome outcome) {
            this(outcome, null);
        }
    }

    /** The same step, with the report added to its answer. That is taken in the queue, so it is not for a {@link Background}. */
    default Step reporting(Supplier<Optional<ReplicaReport>> report) {
        if (this instanceof Answer answer) {
            return new Answer(answer.outcome(), report.get().orElse(null));
        }
        return this instanceof Staged staged
                ? new Staged(staged.first(), () -> staged.rest().run().reporting(report), staged.tidy())
                : this;
    }

    /** The rest may take hours, so it runs outside the queue, where a later order can overtake it. */
    record Background(Work work) implements Step {}

    /** Like {@link Background}, but {@code rest} is back in the queue. {@code tidy} comes last, however it ends. */
    record Staged(Wait first, Rest rest, IORunnable tidy) implements Step {}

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
