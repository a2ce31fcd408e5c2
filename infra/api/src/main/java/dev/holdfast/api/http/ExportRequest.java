package dev.holdfast.api.http;

import dev.holdfast.commands.value.SnapshotName;
import org.jspecify.annotations.Nullable;

/** The body of an export. Without a snapshot, a temporary one is taken. */
public record ExportRequest(@Nullable SnapshotName snapshot) {}
