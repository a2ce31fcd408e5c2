package dev.holdfast.server.log;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import java.util.HexFormat;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The last committed event that this server has seen. A database that fails over to a standby, or is restored, may have lost
 * it, and with it what the server's memory rests on. So each turn and each processor's batch checks that the log still has it.
 */
@Singleton
public final class KnownEnd {
    /** A condition in SQL, whose two parameters are a link's position and hash. The hash vouches for all events before. */
    static final String IN_LOG = "coalesce((select hash from events where position = ?), '') = ?";

    private final AtomicReference<LogEnd.Link> link = new AtomicReference<>(new LogEnd.Link(0, ""));

    /** {@link #IN_LOG}, with its parameters as they are now. */
    public record Check(String condition, long position, Object hash) {}

    public Check check() {
        LogEnd.Link now = requireNonNull(link.get());
        return new Check(IN_LOG, now.position(), HexFormat.of().parseHex(now.hash()));
    }

    /** For a committed link, of a log that has just passed the check. */
    void advanceTo(LogEnd.Link committed) {
        link.accumulateAndGet(committed, (old, next) -> next.position() > old.position() ? next : old);
    }
}
