package dev.holdfast.server.auth;

/** What a token is for. */
public enum Role {
    ADMIN,
    NODE,
    JOIN,
    /** A node that is no longer a member. Its credential is kept, so that it can be told why it is refused. */
    REMOVED
}
