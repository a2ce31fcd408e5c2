package dev.holdfast.api.http;

import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.TokenName;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A token that the server accepts, without its secret. */
public record TokenInfo(
        TokenName name,
        String role,
        @Nullable Instant createdAt,
        @Nullable Actor createdBy,
        @Nullable Instant expiresAt) {}
