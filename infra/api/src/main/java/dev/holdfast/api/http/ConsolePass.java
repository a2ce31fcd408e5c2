package dev.holdfast.api.http;

import java.time.Instant;

/** A ticket or a session of the web console. */
public record ConsolePass(String token, Instant expiresAt) {}
