package dev.holdfast.commands.snapshot;

import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.value.Size;
import org.jspecify.annotations.Nullable;

/**
 * What a replica has to have become before it is used: this size, and reverted by this operation, if any. It takes on
 * either only if an earlier order has prepared that very replica for it.
 */
public record Shape(Size sizeBytes, @Nullable OperationId revertId) {}
