package dev.holdfast.server.log;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.axonframework.messaging.Message;
import org.axonframework.messaging.unitofwork.BatchingUnitOfWork;
import org.axonframework.messaging.unitofwork.CurrentUnitOfWork;
import org.axonframework.messaging.unitofwork.UnitOfWork;

/** The batch of events that the processor on this thread is handling, in one transaction. */
public final class ProcessorBatch {
    private ProcessorBatch() {}

    /** What the batch keeps under that name. {@code create} makes it at the first use, and may say what happens to it at the end. */
    public static <T> T keep(String name, Function<UnitOfWork<?>, T> create) {
        UnitOfWork<?> batch = CurrentUnitOfWork.get().root();
        T kept = batch.getResource(name);
        if (kept == null) {
            kept = create.apply(batch);
            batch.resources().put(name, kept);
        }
        return kept;
    }

    /** Gathers values, to act on all at once after the token has been stored. */
    public static <T> void beforeCommit(String name, T value, Consumer<List<T>> then) {
        ProcessorBatch.<List<T>>keep(name, batch -> {
                    List<T> gathered = new ArrayList<>();
                    ending().addFirst(() -> then.accept(gathered));
                    return gathered;
                })
                .add(value);
    }

    /** After all that is done {@link #beforeCommit}. */
    public static void last(Runnable action) {
        ending().addLast(action);
    }

    private static Deque<Runnable> ending() {
        return keep("ending", batch -> {
            Deque<Runnable> actions = new ArrayDeque<>();
            batch.onCommit(unit -> actions.forEach(Runnable::run));
            return actions;
        });
    }

    public static List<? extends Message<?>> messages() {
        return ((BatchingUnitOfWork<?>) CurrentUnitOfWork.get().root()).getMessages();
    }

    public static void afterCommit(Runnable action) {
        CurrentUnitOfWork.get().root().afterCommit(unit -> action.run());
    }
}
