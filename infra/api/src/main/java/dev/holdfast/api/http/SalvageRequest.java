package dev.holdfast.api.http;

import dev.holdfast.commands.id.ReplicaId;
import org.jspecify.annotations.Nullable;

/** {@code replicaId} is required. Without {@code acceptLoss}, the answer is a refusal that says what would be lost. */
public record SalvageRequest(
        @Nullable ReplicaId replicaId, @Nullable Boolean acceptLoss) {}
