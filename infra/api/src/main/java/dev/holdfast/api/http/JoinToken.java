package dev.holdfast.api.http;

import java.time.Instant;

/** Lets agents join until it expires. */
public record JoinToken(String token, Instant expiresAt) {
    @Override
    public String toString() {
        return "JoinToken[" + expiresAt + "]";
    }
}
