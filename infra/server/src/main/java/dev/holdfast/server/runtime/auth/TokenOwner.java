package dev.holdfast.server.runtime.auth;

import dev.holdfast.commands.value.Actor;
import org.jspecify.annotations.Nullable;

/** Whose a token is. A node's {@code id} is its node ID, and {@code instance} is that of the agent that last ran as the node. */
public record TokenOwner(
        String id,
        Role role,
        Actor actor,
        String name,
        @Nullable String instance) {}
