package dev.holdfast.api.http;

import org.jspecify.annotations.Nullable;

/** Founds a ring called {@code name}, or with {@code adopt} takes over the one that the members are in. */
public record RingRequest(@Nullable String name, @Nullable Boolean adopt) {}
