package dev.holdfast.commands.recovery;

/** What the log said of a volume. A node stores one before it acts on an order, and it is never older than that order. */
public record VolumeNote(NoteMark mark, VolumeOutline volume) {}
