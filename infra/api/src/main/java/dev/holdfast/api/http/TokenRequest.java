package dev.holdfast.api.http;

import dev.holdfast.commands.value.TokenName;
import org.jspecify.annotations.Nullable;

/** A token to make. Without {@code ttl}, a duration such as {@code 90d}, it lasts until it is revoked. */
public record TokenRequest(
        @Nullable TokenName name,
        @Nullable String role,
        @Nullable String ttl) {}
