package dev.holdfast.commands.recovery;

import java.time.Instant;

/** What the log said of a volume. A node stores one before it acts on an order, and it is never older than that order. {@code time} is that of the mark's event. */
public record VolumeRecoveryRecord(RecordPosition mark, Instant time, VolumeOutline volume) {}
