package dev.holdfast.server.auth;

/** What a token is for. */
public enum Role {
    ADMIN,
    NODE,
    JOIN
}
