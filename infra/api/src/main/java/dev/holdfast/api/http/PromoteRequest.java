package dev.holdfast.api.http;

import org.jspecify.annotations.Nullable;

/** With {@code force}, a standby is promoted as it is, without a look at its target. */
public record PromoteRequest(@Nullable Boolean force) {}
