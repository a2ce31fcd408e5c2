package dev.holdfast.engine.replication;

import dev.holdfast.engine.flow.BufferBudget;

/** What limits the copies of one volume: the buffers that all volumes share, and the bytes a second. */
final class Pace {
    private final BufferBudget budget;
    private long bytesPerSecond;
    private long allowedBytes;

    Pace(BufferBudget budget) {
        this.budget = budget;
    }

    BufferBudget budget() {
        return budget;
    }

    /** 0 is no limit. */
    void limitTo(long limit) {
        bytesPerSecond = limit;
    }

    boolean allowsMore() {
        return allowedBytes > 0 || bytesPerSecond == 0;
    }

    void charge(long bytes) {
        allowedBytes -= bytesPerSecond == 0 ? 0 : bytes;
    }

    void tick(long millis) {
        allowedBytes = Math.min(0, allowedBytes) + bytesPerSecond * millis / 1000;
    }
}
