package dev.holdfast.api.http;

import dev.holdfast.commands.id.ReplicaId;
import org.jspecify.annotations.Nullable;

/** {@code prefer} is the replica that is right where neither a stored hash nor a majority decides. */
public record ScrubRequest(@Nullable ReplicaId prefer) {}
