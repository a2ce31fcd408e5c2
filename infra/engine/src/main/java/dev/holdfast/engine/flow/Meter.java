package dev.holdfast.engine.flow;

import dev.holdfast.commands.summary.IoCounters;

/** Counts a volume's finished requests. */
public final class Meter {
    private final Tally reads = new Tally();
    private final Tally writes = new Tally();
    private final Tally flushes = new Tally();

    /** Those of one kind. */
    public static final class Tally {
        private long count;
        private long bytes;
        private long nanos;

        public void add(long moreBytes, long moreNanos) {
            count++;
            bytes += moreBytes;
            nanos += moreNanos;
        }
    }

    public Tally reads() {
        return reads;
    }

    public Tally writes() {
        return writes;
    }

    public Tally flushes() {
        return flushes;
    }

    public IoCounters counters() {
        return new IoCounters(
                reads.count,
                writes.count,
                flushes.count,
                reads.bytes,
                writes.bytes,
                reads.nanos,
                writes.nanos,
                flushes.nanos);
    }
}
