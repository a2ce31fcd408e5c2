package dev.holdfast.api.client;

import java.time.Instant;

/** Signs one browser in to the web console, until it expires. */
public record ConsoleLink(String url, Instant expiresAt) {}
