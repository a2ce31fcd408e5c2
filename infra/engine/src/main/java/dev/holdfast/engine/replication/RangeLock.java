package dev.holdfast.engine.replication;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Lets overlapping work go on one at a time, in the order of arrival. Without it, two writes in flight could land in different orders
 * on different replicas. The requests of one volume are few, so a list will do.
 */
final class RangeLock {
    /** A replica's unit of allocation. */
    static final int CLUSTER_BYTES = 64 << 10;

    private final List<Hold> holds = new ArrayList<>();

    /** A place in the queue for a range, and then the range itself. */
    final class Hold {
        private final long start;
        private final long end;
        private final Consumer<Hold> whenGranted;
        private int blockers;

        private Hold(long start, long end, Consumer<Hold> whenGranted) {
            this.start = start;
            this.end = end;
            this.whenGranted = whenGranted;
        }

        /** Only once it has been granted, when all that overlaps it has come later. */
        void release() {
            holds.remove(this);
            List<Hold> granted = new ArrayList<>(0);
            for (Hold later : holds) {
                if (overlaps(later) && --later.blockers == 0) {
                    granted.add(later);
                }
            }
            granted.forEach(next -> next.whenGranted.accept(next));
        }

        private boolean overlaps(Hold other) {
            return start < other.end && other.start < end;
        }
    }

    /**
     * For work that may write zeroes. QEMU 7.2 zeroes and frees a whole cluster if the rest of it reads as zero, without waiting for a write that
     * is under way there. That write is then lost, or its cluster is given out twice.
     */
    void acquireClusters(long offset, long length, Consumer<Hold> whenGranted) {
        long start = offset - offset % CLUSTER_BYTES;
        long end = offset + length + Math.floorMod(-(offset + length), CLUSTER_BYTES);
        acquire(start, end - start, whenGranted);
    }

    void acquire(long offset, long length, Consumer<Hold> whenGranted) {
        Hold hold = new Hold(offset, offset + length, whenGranted);
        for (Hold earlier : holds) {
            if (hold.overlaps(earlier)) {
                hold.blockers++;
            }
        }
        holds.add(hold);
        if (hold.blockers == 0) {
            whenGranted.accept(hold);
        }
    }
}
