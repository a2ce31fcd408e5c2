package dev.holdfast.server.runtime.auth;

import java.util.List;
import java.util.Optional;

/** What a token is for. */
public enum Role {
    VIEWER,
    OPERATOR,
    ADMIN,
    NODE,
    JOIN,
    /** A node that is no longer a member. Its credential is kept, so that it can be told why it is refused. */
    REMOVED;

    /** The roles of people and their programs, each of which includes those before it. */
    public static final List<Role> OF_USERS = List.of(VIEWER, OPERATOR, ADMIN);

    public static Optional<Role> ofUser(String text) {
        return OF_USERS.stream()
                .filter(role -> role.name().equalsIgnoreCase(text.strip()))
                .findFirst();
    }

    public boolean includes(Role needed) {
        return this == needed || (OF_USERS.contains(needed) && OF_USERS.indexOf(this) > OF_USERS.indexOf(needed));
    }
}
