package dev.holdfast.api.http;

import dev.holdfast.commands.value.Size;
import org.jspecify.annotations.Nullable;

/** The body of an expansion. */
public record ExpandRequest(@Nullable Size size) {}
