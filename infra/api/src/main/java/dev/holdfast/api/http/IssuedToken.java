package dev.holdfast.api.http;

import dev.holdfast.commands.value.TokenName;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A new token, in the only answer that ever has it. */
public record IssuedToken(
        TokenName name, String role, @Nullable Instant expiresAt, String token) {
    @Override
    public String toString() {
        return "IssuedToken[" + name + "]";
    }
}
