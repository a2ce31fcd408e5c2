package dev.holdfast.engine.replication;

import dev.holdfast.commands.id.ReplicaId;
import java.util.function.Consumer;

/**
 * The way to one export of one replica. It is never opened again, since a write on the old connection could land after later
 * ones. Only a new epoch's export rules that out.
 */
public interface Connection {
    ReplicaId replicaId();

    /** Completes after it has returned, and not at all once the connection has ended. */
    void send(Request request, Completion completion);

    /** Says why the connection has ended, unless {@link #close} ended it. The listener is not called before this returns. */
    void whenLost(Consumer<String> listener);

    void close();
}
