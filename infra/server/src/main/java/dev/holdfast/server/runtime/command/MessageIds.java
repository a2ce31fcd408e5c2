package dev.holdfast.server.runtime.command;

import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.axonframework.common.IdentifierFactory;

/** Axon gives each message an ID, by default from a secure source, which is slow. They need only differ. */
public final class MessageIds extends IdentifierFactory {
    private final String run = UUID.randomUUID() + "-";
    private final AtomicLong count = new AtomicLong();

    @Override
    public String generateIdentifier() {
        return run + count.incrementAndGet();
    }
}
