package dev.holdfast.api.http;

/** {@code ended} is false if the request came with a token, which stays valid, and not with a console session. */
public record SignedOut(boolean ended) {}
