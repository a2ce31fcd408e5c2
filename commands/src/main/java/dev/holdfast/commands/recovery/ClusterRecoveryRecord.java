package dev.holdfast.commands.recovery;

/** What the log said of the cluster. Every node keeps one. */
public record ClusterRecoveryRecord(RecordPosition mark, ClusterOutline roster) {}
