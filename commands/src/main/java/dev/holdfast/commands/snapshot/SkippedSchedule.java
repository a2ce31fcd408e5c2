package dev.holdfast.commands.snapshot;

/** A schedule of the cluster that selects a volume, but cannot run on it. {@code detail} also names the way out. */
public record SkippedSchedule(Schedule schedule, String detail) {}
