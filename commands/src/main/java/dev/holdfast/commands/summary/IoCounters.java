package dev.holdfast.commands.summary;

/**
 * What a volume's client has asked of an engine since that took the attachment on. Discards count as writes of no bytes. The
 * times are sums over the finished requests, and include any wait for a limit.
 */
public record IoCounters(
        long reads,
        long writes,
        long flushes,
        long readBytes,
        long writtenBytes,
        long readNanos,
        long writeNanos,
        long flushNanos) {}
