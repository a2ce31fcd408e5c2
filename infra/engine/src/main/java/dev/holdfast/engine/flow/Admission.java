package dev.holdfast.engine.flow;

import dev.holdfast.commands.volume.Limits;
import io.netty.util.concurrent.EventExecutor;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Lets one volume's requests in, in their order. Each connection waits here with one request at most, and reads no more from its client
 * meanwhile. A volume has a little room of its own, so others that flood or hang slow it down but never stop it.
 */
public final class Admission {
    private static final int MOST_REQUESTS = 64;
    private static final long OWN_BYTES = 1 << 20;
    private static final long MOST_BYTES = 8 << 20;

    private final BufferBudget budget;
    private final EventExecutor loop;
    private final Queue<Waiter> waiting = new ArrayDeque<>();
    private Limits limits = Limits.NONE;
    private @Nullable Throttle throttle;
    private boolean sleeping;
    private int requests;
    private long heldBytes;
    private long borrowedBytes;

    private record Waiter(int counted, long bytes, Runnable admitted) {}

    public Admission(BufferBudget budget, EventExecutor loop) {
        this.budget = budget;
        this.loop = loop;
    }

    public Limits limits() {
        return limits;
    }

    public void limitTo(Limits next) {
        if (!next.equals(limits)) {
            limits = next;
            throttle = next.equals(Limits.NONE) ? null : new Throttle(next, System.nanoTime());
            admit();
        }
    }

    public boolean isIdle() {
        return requests == 0 && waiting.isEmpty();
    }

    /** {@code counted} is what the request adds to the volume's IOPS. Once admitted, it has to {@link #leave}. */
    public void enter(int counted, long bytes, Runnable admitted) {
        waiting.add(new Waiter(counted, bytes, admitted));
        admit();
    }

    public void leave(long bytes) {
        requests--;
        heldBytes -= bytes;
        long spare = Math.max(0, borrowedBytes - Math.max(0, heldBytes - OWN_BYTES));
        borrowedBytes -= spare;
        budget.release(spare);
        admit();
    }

    private void admit() {
        for (Waiter next = waiting.peek();
                next != null && isDue(next) && takeRoom(next.bytes());
                next = waiting.peek()) {
            waiting.remove();
            if (throttle != null) {
                throttle.charge(next.counted(), next.bytes(), System.nanoTime());
            }
            next.admitted().run();
        }
    }

    private boolean isDue(Waiter next) {
        boolean free = next.counted() == 0 && next.bytes() == 0;
        long nanos = throttle == null || free ? 0 : throttle.waitNanos(System.nanoTime());
        if (nanos > 0 && !sleeping) {
            sleeping = true;
            var unused = loop.schedule(this::wake, nanos, TimeUnit.NANOSECONDS);
        }
        return nanos <= 0;
    }

    private void wake() {
        sleeping = false;
        admit();
    }

    /** A request that finds no room always has an earlier one to wait for. */
    private boolean takeRoom(long bytes) {
        if (requests > 0) {
            long more = Math.max(0, heldBytes + bytes - OWN_BYTES - borrowedBytes);
            if (requests == MOST_REQUESTS || heldBytes + bytes > MOST_BYTES || !budget.tryReserve(more)) {
                return false;
            }
            borrowedBytes += more;
        }
        requests++;
        heldBytes += bytes;
        return true;
    }
}
