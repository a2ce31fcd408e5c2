package dev.holdfast.api.http;

import dev.holdfast.commands.value.NodeName;
import org.jspecify.annotations.Nullable;

/** {@code with} is required: the member that takes over. */
public record ReplaceRequest(@Nullable NodeName with) {}
