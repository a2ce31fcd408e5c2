package dev.holdfast.agent.order;

import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Outcome;
import java.io.IOException;
import java.util.List;

/** Ends an order with a final answer. An {@link IOException} instead means passing trouble, and the order is tried again. */
public final class OrderFailedException extends Exception {
    private static final long serialVersionUID = 1L;

    private final transient Outcome.Failed failure;

    public OrderFailedException(Outcome.Failed failure) {
        super(failure.detail());
        this.failure = failure;
    }

    public OrderFailedException(FailureCode code, String detail) {
        this(Outcome.Failed.because(code, detail));
    }

    public OrderFailedException(String detail) {
        this(FailureCode.ERROR, detail);
    }

    public OrderFailedException(String detail, List<Fault> faults) {
        this(new Outcome.Failed(FailureCode.ERROR, detail, faults));
    }

    public Outcome.Failed failure() {
        return failure;
    }
}
