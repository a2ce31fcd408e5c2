package dev.holdfast.api.http;

import org.jspecify.annotations.Nullable;

/** {@code zone} is required, and takes the place of the agent's. The empty string gives the agent's back. */
public record NodePatch(@Nullable String zone) {}
