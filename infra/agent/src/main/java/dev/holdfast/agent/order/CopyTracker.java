package dev.holdfast.agent.order;

import dev.holdfast.agent.qemu.BlockJob;
import dev.holdfast.api.agent.AgentProtocol.CopyProgress;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.summary.Progress;
import dev.holdfast.commands.value.Size;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What the node's copies share: the limit on their speed, and their progress for the heartbeat. */
public final class CopyTracker {
    private static final long WINDOW_NANOS = 2_000_000_000L;

    /** The first two samples can come in one burst of output, which says nothing of the rate. */
    private static final long SHORTEST_NANOS = 1_000_000_000L;

    private record Sample(long nanos, long doneBytes) {}

    /** The rate is measured from {@code older}, which is one to two windows back, so it follows a changed limit. */
    private record Meter(Sample older, Sample newer, Progress progress) {}

    private final Map<OperationId, Meter> meters = new ConcurrentHashMap<>();
    private volatile int limitMiBPerSecond;

    public int limitMiBPerSecond() {
        return limitMiBPerSecond;
    }

    /** 0 is no limit. */
    public void limitTo(int mibPerSecond) {
        limitMiBPerSecond = mibPerSecond;
    }

    public List<CopyProgress> progress() {
        return meters.entrySet().stream()
                .map(meter -> new CopyProgress(meter.getKey(), meter.getValue().progress()))
                .toList();
    }

    public long limitBytesPerSecond() {
        return Size.mebibytes(limitMiBPerSecond).bytes();
    }

    /** The job's own total grows with every client write, so what it has left is set against the volume's size. */
    public void measure(OperationId operation, BlockJob job, Size volume) {
        long leftBytes = job.totalBytes() == 0
                ? volume.bytes()
                : Math.min(volume.bytes(), Math.max(0, job.totalBytes() - job.doneBytes()));
        measure(operation, leftBytes, volume);
    }

    public void measure(OperationId operation, Size done, Size whole) {
        measure(operation, whole.bytes() - done.bytes(), whole);
    }

    public void measureShare(OperationId operation, double done, Size whole) {
        measure(operation, (long) ((1 - Math.min(1, done)) * (double) whole.bytes()), whole);
    }

    private void measure(OperationId operation, long leftBytes, Size volume) {
        Sample now = new Sample(System.nanoTime(), volume.bytes() - leftBytes);
        Meter last = meters.get(operation);
        Sample older = last == null ? now : last.older();
        Sample newer = last == null ? now : last.newer();
        if (now.nanos() - newer.nanos() > WINDOW_NANOS && now.doneBytes() != newer.doneBytes()) {
            older = newer;
            newer = now;
        }
        long rate = (long) (Math.max(0, now.doneBytes() - older.doneBytes())
                * 1e9
                / Math.max(SHORTEST_NANOS, now.nanos() - older.nanos()));
        Long secondsLeft = rate == 0 ? null : Long.valueOf((leftBytes + rate - 1) / rate);
        meters.put(
                operation, new Meter(older, newer, new Progress(new Size(now.doneBytes()), volume, rate, secondsLeft)));
    }

    public void forget(OperationId operation) {
        meters.remove(operation);
    }
}
