package dev.holdfast.server.view;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.axonframework.messaging.unitofwork.CurrentUnitOfWork;

/** Gathers values over a processor's batch, to act on once after its commit. */
final class AfterBatch {
    private AfterBatch() {}

    static <T> void gather(String name, T value, Consumer<Set<T>> then) {
        CurrentUnitOfWork.get()
                .<Set<T>>getOrComputeResource(name, unused -> {
                    Set<T> gathered = new LinkedHashSet<>();
                    AtomicBoolean done = new AtomicBoolean();
                    CurrentUnitOfWork.get().afterCommit(unit -> {
                        if (!done.getAndSet(true)) {
                            then.accept(gathered);
                        }
                    });
                    return gathered;
                })
                .add(value);
    }
}
