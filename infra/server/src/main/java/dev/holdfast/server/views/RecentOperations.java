package dev.holdfast.server.views;

import dev.holdfast.commands.event.OperationEvent.OperationStarted;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.server.log.EventTail;
import dev.holdfast.server.peers.Peers;
import dev.holdfast.server.support.LruCache;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;

/** The operations that this server has seen start or end lately, which spares whoever waits for one asking the database. */
@Singleton
public final class RecentOperations {
    private static final int CAPACITY = 2000;

    private final LruCache<OperationId, Boolean> started = new LruCache<>(CAPACITY);
    private final LruCache<OperationId, OperationView> ended = new LruCache<>(CAPACITY);
    private final Peers peers;

    RecentOperations(EventTail tail, Peers peers) {
        this.peers = peers;
        tail.follow(logged -> {
            if (logged.event() instanceof OperationStarted start) {
                started.put(start.operationId(), true);
            }
        });
    }

    /** As the views hold it. It changes no more. */
    public Optional<OperationView> ended(OperationId id) {
        return Optional.ofNullable(ended.get(id));
    }

    /** Whether its end is yet to be signalled, as far as this server can tell. */
    public boolean seemsToRun(OperationId id) {
        return peers.isAlone() && started.get(id) != null && ended.get(id) == null;
    }

    public void saw(List<Object> views) {
        for (Object view : views) {
            if (view instanceof OperationView operation && operation.hasEnded()) {
                ended.put(operation.header().id(), operation);
            }
        }
    }
}
