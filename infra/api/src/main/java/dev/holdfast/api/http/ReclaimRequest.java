package dev.holdfast.api.http;

import org.jspecify.annotations.Nullable;

/** {@code confirm} is the code that the waiting agent prints. Without it, the refusal says what would happen. */
public record ReclaimRequest(@Nullable String confirm) {}
