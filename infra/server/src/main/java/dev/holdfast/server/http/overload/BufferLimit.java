package dev.holdfast.server.http.overload;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Bounds the memory that waits for clients to send or to read. When there is too much, the oldest body is dropped rather
 * than the newest refused, since a client that works is done in a moment.
 */
final class BufferLimit {
    /** What a body costs before its first byte, which also bounds how many there are. */
    static final int OVERHEAD_BYTES = 8 << 10;

    /** One body on its way in or out. */
    final class Body {
        private final Runnable drop;
        private long bytes;

        private Body(Runnable drop) {
            this.drop = drop;
        }

        /** False if it has ended or was dropped, perhaps by this very call. A body that is alone is never dropped. */
        boolean grow(long more) {
            synchronized (BufferLimit.this) {
                if (bodies.contains(this)) {
                    bytes += more;
                    total += more;
                    while (total > mostBytes && bodies.size() > 1) {
                        bodies.iterator().next().drop();
                    }
                }
                return bodies.contains(this);
            }
        }

        /** False if it had ended or was dropped before. */
        boolean end() {
            synchronized (BufferLimit.this) {
                boolean open = bodies.remove(this);
                total -= open ? bytes : 0;
                return open;
            }
        }

        void drop() {
            if (end()) {
                drop.run();
            }
        }
    }

    private final long mostBytes;
    private final Set<Body> bodies = new LinkedHashSet<>();
    private long total;

    BufferLimit(long mostBytes) {
        this.mostBytes = mostBytes;
    }

    /** {@code drop} may be run under the lock, so it must only hand over to another thread. */
    synchronized Body begin(Runnable drop) {
        Body buffered = new Body(drop);
        bodies.add(buffered);
        buffered.grow(OVERHEAD_BYTES);
        return buffered;
    }
}
