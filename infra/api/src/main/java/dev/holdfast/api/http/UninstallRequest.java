package dev.holdfast.api.http;

import org.jspecify.annotations.Nullable;

/** {@code confirmation} is required, and comes from an {@link UninstallOffer}. */
public record UninstallRequest(@Nullable String confirmation) {}
