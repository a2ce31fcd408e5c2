package dev.holdfast.server.http.overload;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Bounds the memory that waits for clients to send or to read. When there is too much, the oldest transfer is dropped rather
 * than the newest refused, since a client that works is done in a moment.
 */
final class Backlog {
    /** What a transfer costs before its first byte, which also bounds how many there are. */
    static final int OVERHEAD_BYTES = 8 << 10;

    /** One body on its way in or out. */
    final class Transfer {
        private final Runnable drop;
        private long bytes;

        private Transfer(Runnable drop) {
            this.drop = drop;
        }

        /** False if it has ended or was dropped, perhaps by this very call. A transfer that is alone is never dropped. */
        boolean grow(long more) {
            synchronized (Backlog.this) {
                if (transfers.contains(this)) {
                    bytes += more;
                    total += more;
                    while (total > mostBytes && transfers.size() > 1) {
                        transfers.iterator().next().drop();
                    }
                }
                return transfers.contains(this);
            }
        }

        /** False if it had ended or was dropped before. */
        boolean end() {
            synchronized (Backlog.this) {
                boolean open = transfers.remove(this);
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
    private final Set<Transfer> transfers = new LinkedHashSet<>();
    private long total;

    Backlog(long mostBytes) {
        this.mostBytes = mostBytes;
    }

    /** {@code drop} may be run under the lock, so it must only hand over to another thread. */
    synchronized Transfer begin(Runnable drop) {
        Transfer transfer = new Transfer(drop);
        transfers.add(transfer);
        transfer.grow(OVERHEAD_BYTES);
        return transfer;
    }
}
